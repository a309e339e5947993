"""Stands in for the C library under pyrtlsdr. The stick is in while `$STICK/air` exists."""

import ctypes
import json
import os
from pathlib import Path

FOLDER = Path(os.environ["STICK"])
GAINS = (0, 90, 207, 297, 496)


class Library:
    def __init__(self):
        self.set = {}

    def __getattr__(self, name):
        # A plain function, since pyrtlsdr sets `argtypes` on each.
        return lambda *arguments: self.call(name.removeprefix("rtlsdr_"), *arguments[1:])

    def call(self, name, *arguments):
        match name:
            case "open":
                return 0 if (FOLDER / "air").exists() else -1
            case "get_tuner_gains":
                arguments[0][: len(GAINS)] = GAINS
                return len(GAINS)
            case "set_sample_rate" | "set_center_freq" | "set_tuner_gain_mode" | "set_tuner_gain":
                self.set[name.removeprefix("set_")] = arguments[0]
            case "set_direct_sampling":
                self.set["direct_sampling"] = arguments[0]
            case "read_sync":
                buffer, wanted, count = arguments
                air = (FOLDER / "air").read_bytes()[:wanted]
                ctypes.memmove(buffer, air, len(air))
                count._obj.value = len(air)
                (FOLDER / "set").write_text(json.dumps(self.set))
        return 0


load_librtlsdr = Library
