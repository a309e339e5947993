"""`sky`: the sun, the moon, the season and the planets, computed with no network."""

import asyncio
from dataclasses import dataclass

from ajar.house.channel import Contents, Item, Ready
from ajar.house.clock import Clock, spoken
from ajar.house.text import counted
from ajar.senses import almanac
from ajar.senses.almanac import Aspect, Place, Position, aspect, next_crossing, position
from ajar.senses.compass import direction
from ajar.senses.place import PlaceSettings

GOOD_FOR_SECONDS = 600
PLANETS = ("Mercury", "Venus", "Mars", "Jupiter", "Saturn")
_DAY = 86_400
_CIVIL_TWILIGHT = -6
_TROPIC = 23.44
_GLARE, _OPPOSITE = 15, 135
"""Degrees from the sun."""
_SEASONS = ("winter", "spring", "summer", "autumn")
_SEASON_ENDS = ("March equinox", "June solstice", "September equinox", "December solstice")


@dataclass(frozen=True)
class View:
    contents: Ready
    since: float
    until: float


class Sky:
    name = "sky"
    about = "astronomy, sunrise and sunset, the season, the moon, stars and planets"

    def __init__(self, place: Place | None, clock: Clock) -> None:
        self._place, self._clock = place, clock
        self._view: View | None = None

    async def read(self) -> Contents:
        now = self._clock.now()
        if self._view is None or not self._view.since <= now < self._view.until:
            self._view = await asyncio.to_thread(view, self._place, now)
        return self._view.contents


class Settings(PlaceSettings):
    pass


def sense(settings: Settings, home: object, clock: Clock) -> Sky:
    return Sky(settings.place, clock)


def view(place: Place | None, now: float) -> View:
    """With no place, it holds what is true all over the Earth."""
    moon, (full, new) = aspect("Moon", now), almanac.next_full_and_new_moon(now)
    quarter, season_ends = almanac.next_season(now)
    phase, season = _phase(moon.lit, waxing=full < new), _season(quarter, place)
    planets = {name: aspect(name, now) for name in PLANETS}
    said = {
        "moon": f"The moon is {phase}, {moon.lit:.0f}% lit, in {moon.constellation}, and "
        f"{round(moon.kilometres, -3):,.0f} km away. "
        f"The next {'full' if full < new else 'new'} moon is {_when(min(full, new), now)}.",
        "planets": " ".join(
            f"{n} is in {p.constellation}, {_seen(p)}." for n, p in planets.items()
        ),
        "season": f"It is {season}. The {_SEASON_ENDS[quarter]} is {_when(season_ends, now)}.",
    }
    taste = f"The moon is {phase}. It is {season}."
    until = min(now + GOOD_FOR_SECONDS, season_ends, full, new)
    if place:
        sun, moon_here = position("Sun", place, now), position("Moon", place, now)
        sun_times, moon_times = (_two_crossings(name, place, now) for name in ("Sun", "Moon"))
        light = _light(sun, sun_times[0] - now)
        daylight = f"At {spoken(now)} it is {light}. The sun is {_course(sun, sun_times, now)}"
        said = {"sun": daylight, **said, "planets": _risen(planets, sun, place, now)}
        said["moon"] += f" Now the moon is {_course(moon_here, moon_times, now)}"
        taste = f"It is {light}. The moon is {phase}, and {'up' if moon_here.is_up else 'down'}."
        until = min(until, sun_times[0], moon_times[0])
    return View(Ready(taste, [Item(text, key=key) for key, text in said.items()]), now, until)


def _season(quarter: int, place: Place | None) -> str:
    north, south = _SEASONS[quarter], _SEASONS[quarter - 2]
    if place is None or abs(place[0]) < _TROPIC:
        return f"{north} in the north and {south} in the south"
    return north if place[0] > 0 else south


def _seen(planet: Aspect) -> str:
    if abs(planet.elongation) < _GLARE:
        return "too near the sun to be seen"
    if abs(planet.elongation) > _OPPOSITE:
        return "up for most of the night"
    return "in the evening sky" if planet.elongation > 0 else "in the morning sky"


def _risen(planets: dict[str, Aspect], sun: Position, place: Place, now: float) -> str:
    risen = [
        f"{name} is {_stands(here)}, in {planet.constellation}."
        for name, planet in planets.items()
        if (here := position(name, place, now)).is_up
    ]
    if risen and sun.altitude > _CIVIL_TWILIGHT:
        risen.append("The sky is too bright to see planets well.")
    return " ".join(risen) or "No bright planet is above the horizon."


def _two_crossings(name: str, place: Place, now: float) -> tuple[float, float]:
    first = next_crossing(name, place, now)
    return first, next_crossing(name, place, first)


def _light(sun: Position, seconds_to_crossing: float) -> str:
    if seconds_to_crossing > _DAY:
        return "polar day" if sun.is_up else "polar night"
    if sun.is_up:
        return "day"
    if sun.altitude > _CIVIL_TWILIGHT:
        return "dawn" if sun.azimuth < 180 else "dusk"
    return "night"


def _phase(lit: float, *, waxing: bool) -> str:
    if not 2 < lit < 98:
        return "new" if lit < 50 else "full"
    shape = "a crescent" if lit < 42 else "half full" if lit < 58 else "gibbous"
    return f"{shape}, {'waxing' if waxing else 'waning'}"


def _stands(body: Position) -> str:
    if not body.is_up:
        return "below the horizon"
    return f"{max(body.altitude, 0):.0f}° high in the {direction(body.azimuth)}"


def _course(body: Position, times: tuple[float, float], now: float) -> str:
    first, second = ("sets", "rises") if body.is_up else ("rises", "sets")
    return (
        f"{_stands(body)}. It {first} {_when(times[0], now)}, and {second} {_when(times[1], now)}."
    )


def _when(at: float, now: float) -> str:
    hours = (at - now) / 3600
    if hours < 1:
        wait = "within the hour"
    else:
        wait = f"in {counted(round(hours), 'hour') if hours < 48 else f'{hours / 24:.0f} days'}"
    return f"{wait} ({spoken(round(at / 60) * 60)})"
