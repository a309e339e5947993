"""The text of a systemd unit and of a launchd agent."""

import plistlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from ajar.house.errors import UsageError

# Discord resets a token after 1,000 logins in a day, which is one every 87 seconds.
RESTART_SECONDS = 120
WATCHDOG_SECONDS = 300
STOP_SECONDS = 60
FIRST_WITH_RESTART_STEPS = 254


def systemd(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], version: int
) -> bytes:
    program, *arguments = command
    start = [program, *(argument.replace("$", "$$") for argument in arguments)]
    back_off = (
        f"RestartSec=5\nRestartSteps=4\nRestartMaxDelaySec={RESTART_SECONDS}"
        if version >= FIRST_WITH_RESTART_STEPS
        else f"RestartSec={RESTART_SECONDS}"
    )
    variables = "".join(f"Environment={_quoted(f'{k}={v}')}\n" for k, v in environment.items())
    return f"""\
# Written by `ajar service install`. Keep your own changes with `systemctl --user edit`.
[Unit]
Description=ajar, the house in {_quoted(str(folder))}
# So that nothing else waits for a model to download.
After=default.target
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={" ".join(map(_quoted, start))}
{variables}# The first start may download and convert a model.
TimeoutStartSec=infinity
WatchdogSec={WATCHDOG_SECONDS}
Restart=on-failure
{back_off}
# A wrong setting or token, which no restart can mend.
RestartPreventExitStatus={UsageError.exit_code}
KillMode=mixed
TimeoutStopSec={STOP_SECONDS}
# A bake that runs out of memory must not take the house with it.
OOMPolicy=continue
# A core dump would hold letters and keys.
LimitCORE=0
UMask=0077

[Install]
WantedBy=default.target
""".encode()


def launchd(
    label: str, command: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> bytes:
    return plistlib.dumps(
        {
            "Label": label,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(environment),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "ExitTimeOut": STOP_SECONDS,
            "ProcessType": "Interactive",  # any other has its processor and disk throttled
            "Umask": 0o077,
            "StandardErrorPath": str(folder / "ajar.log"),
        }
    )


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%"))
