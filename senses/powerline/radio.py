"""One capture from an RTL-SDR, which is opened anew each time and so may be plugged in again."""

from contextlib import closing

from ajar.house.errors import AjarError
from ajar.senses.powerline import CAPTURE_RATE

CAPTURE_SECONDS = 10
LOWEST_TUNED_MHZ = 24
_USB_PACKET = 512
_SETTLING_BYTES = 256 * _USB_PACKET
_ACCESS, _BUSY = -3, -6  # libusb's codes


def capture(mhz: float, gain_db: float) -> bytes:
    """Unsigned 8-bit I and Q. It can hang, so it belongs in a process that can be killed."""
    try:
        from rtlsdr import RtlSdr
    except (ImportError, AttributeError, OSError):  # AttributeError: a librtlsdr lacks a symbol
        raise AjarError(
            "The radio needs pyrtlsdr and its library. Install ajar with the extra [radio]."
        ) from None
    try:
        stick = RtlSdr()
    except OSError as error:
        cure = {
            _ACCESS: "This user may not open the RTL-SDR. It needs a udev rule.",
            _BUSY: "Another program, or the system's TV driver, holds the RTL-SDR.",
        }.get(error.errno or 0, "No RTL-SDR was found. Check that it is plugged in.")
        raise AjarError(cure) from None
    try:
        with closing(stick):
            stick.sample_rate = CAPTURE_RATE
            if mhz < LOWEST_TUNED_MHZ:
                stick.set_direct_sampling("q")  # the branch that sticks made for it have wired
            stick.center_freq = mhz * 1e6
            stick.gain = gain_db  # automatic gain would flatten the very swell that is measured
            # One read, because samples are lost between two, and with them the mains phase.
            size = 2 * CAPTURE_RATE * CAPTURE_SECONDS // _USB_PACKET * _USB_PACKET
            return bytes(stick.read_bytes(_SETTLING_BYTES + size))[_SETTLING_BYTES:]
    except OSError as error:
        raise AjarError(f"The RTL-SDR failed: {error}.") from None
