"""Where the sun, the moon and the planets stand, and when they rise and set."""

import math
from dataclasses import dataclass

import ephem

Place = tuple[float, float]
"""Latitude and longitude, in degrees north and east."""

_UNIX_EPOCH = 25_567.5  # in ephem's days
# Almanacs time the upper edge's crossing of the horizon, which the air lifts by 34 arcminutes.
_REFRACTION = 34 / 60
_EARTH_TURNS = 15.1 / 3600
"""In degrees a second, like the next."""
_FASTEST_DRIFT = {"Sun": 0.02 / 3600, "Moon": 0.35 / 3600}
"""North or south."""


@dataclass(frozen=True)
class Position:
    altitude: float
    """Of its centre, in degrees, as if there were no air."""
    azimuth: float
    radius: float

    @property
    def clearance(self) -> float:
        """How far its upper edge seems to be above the horizon."""
        return self.altitude + self.radius + _REFRACTION

    @property
    def is_up(self) -> bool:
        return self.clearance > 0


@dataclass(frozen=True)
class Aspect:
    """How a body looks from anywhere on Earth."""

    lit: float
    """The percentage of its face."""
    constellation: str
    elongation: float
    """Degrees east of the sun, or west if negative."""
    kilometres: float


def aspect(name: str, at: float) -> Aspect:
    body = getattr(ephem, name)(_date(at))
    kilometres = body.earth_distance * ephem.meters_per_au / 1000
    return Aspect(body.phase, ephem.constellation(body)[1], math.degrees(body.elong), kilometres)


def position(name: str, place: Place, at: float) -> Position:
    observer = ephem.Observer()
    observer.lat, observer.lon = map(math.radians, place)
    observer.pressure = 0
    observer.date = _date(at)
    body = getattr(ephem, name)(observer)
    altitude, azimuth, radius = map(math.degrees, (body.alt, body.az, body.radius))
    return Position(altitude, azimuth, radius)


def next_crossing(name: str, place: Place, after: float) -> float:
    """When the sun or the moon next rises or sets, to a second, though it be months away.

    ephem's own search gives up on a day with no crossing, and beyond the polar circles it misses
    some that do happen. This one steps as far as the body could not possibly climb or sink.
    """
    fastest = _EARTH_TURNS * math.cos(math.radians(place[0])) + _FASTEST_DRIFT[name]
    start = here = position(name, place, after)
    early = late = after
    while here.is_up == start.is_up:
        early, late = late, late + max(abs(here.clearance) / fastest, 30)
        here = position(name, place, late)
    while late - early > 1:
        middle = (early + late) / 2
        if position(name, place, middle).is_up == start.is_up:
            early = middle
        else:
            late = middle
    return late


def next_full_and_new_moon(after: float) -> tuple[float, float]:
    full, new = ephem.next_full_moon(_date(after)), ephem.next_new_moon(_date(after))
    return _time(full), _time(new)


def next_season(after: float) -> tuple[int, float]:
    """The next equinox or solstice, from 0 for March's to 3 for December's, and when it is."""
    date = min(ephem.next_equinox(_date(after)), ephem.next_solstice(_date(after)))
    return date.triple()[1] // 3 - 1, _time(date)


def _time(date: float) -> float:
    return (date - _UNIX_EPOCH) * 86_400


def _date(at: float) -> float:
    return at / 86_400 + _UNIX_EPOCH
