"""Dates and lengths of time, as a stranger reads them."""

from datetime import UTC, datetime, timedelta

from house.text import counted

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60}
_EPOCH = datetime.fromtimestamp(0, UTC)


def day(at: float | None) -> str:
    """`31 Jan 2026`. A time that cannot be read is None."""
    if at is None:
        return "an unknown date"
    date = _EPOCH + timedelta(seconds=at)
    return f"{date.day} {date:%b %Y}"


def moment(at: float | None) -> str:
    """`31 Jan 2026, 09:30`, in UTC."""
    return day(at) if at is None else f"{day(at)}, {_EPOCH + timedelta(seconds=at):%H:%M}"


def span(seconds: float) -> str:
    """`15 minutes`, in the largest unit that divides it."""
    for unit, length in _UNITS.items():
        if seconds % length == 0:
            return counted(int(seconds // length), unit)
    return "1 second" if seconds == 1 else f"{seconds:g} seconds"


def every(seconds: float) -> str:
    """`every minute`, `every 15 minutes`."""
    return f"every {span(seconds).removeprefix('1 ')}"
