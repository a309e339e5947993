"""Dates and lengths of time, as a stranger reads them."""

from datetime import UTC, datetime

from ajar.house.text import counted

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60}
_YEAR_3000 = datetime(3000, 1, 1, tzinfo=UTC).timestamp()


def day(at: float | None) -> str:
    """`31 Jan 2026`."""
    return _dated(at, "%d %b %Y")


def moment(at: float | None) -> str:
    """`31 Jan 2026, 09:30`, in UTC."""
    return _dated(at, "%d %b %Y, %H:%M")


def span(seconds: float) -> str:
    """`15 minutes`, in the largest unit that divides it."""
    for unit, length in _UNITS.items():
        if seconds % length == 0:
            return counted(int(seconds // length), unit)
    return "1 second" if seconds == 1 else f"{seconds:g} seconds"


def every(seconds: float) -> str:
    """`every minute`, `every 15 minutes`."""
    return f"every {span(seconds).removeprefix('1 ')}"


def _dated(at: float | None, form: str) -> str:
    """A record that was tampered with may hold any time, or none."""
    if at is None or not 0 <= at < _YEAR_3000:
        return "an unknown date"
    return datetime.fromtimestamp(at, UTC).strftime(form).removeprefix("0")
