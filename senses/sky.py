"""`sky`: the sun, the moon and the planets over the house, computed with no network."""

import asyncio
from dataclasses import dataclass

from ajar.house.channel import Contents, Item, NotConnected, Ready
from ajar.house.clock import Clock, spoken
from ajar.house.text import counted
from ajar.senses.almanac import Place, Position, next_crossing, next_full_and_new_moon, position
from ajar.senses.compass import direction
from ajar.senses.place import PlaceSettings

GOOD_FOR_SECONDS = 600
PLANETS = ("Mercury", "Venus", "Mars", "Jupiter", "Saturn")
_DAY = 86_400
_CIVIL_TWILIGHT = -6


@dataclass(frozen=True)
class View:
    contents: Ready
    since: float
    until: float


class Sky:
    name = "sky"
    about = "astronomy, sunrise and sunset, the moon, stars and planets"

    def __init__(self, place: Place | None, clock: Clock) -> None:
        self._place, self._clock = place, clock
        self._view: View | None = None

    async def read(self) -> Contents:
        if self._place is None:
            return NotConnected("Set latitude and longitude under [senses].")
        now = self._clock.now()
        if self._view is None or not self._view.since <= now < self._view.until:
            self._view = await asyncio.to_thread(view, self._place, now)
        return self._view.contents


class Settings(PlaceSettings):
    pass


def sense(settings: Settings, home: object, clock: Clock) -> Sky:
    return Sky(settings.place, clock)


def view(place: Place, now: float) -> View:
    sun, moon = position("Sun", place, now), position("Moon", place, now)
    sun_times, moon_times = _two_crossings("Sun", place, now), _two_crossings("Moon", place, now)
    full, new = next_full_and_new_moon(now)
    light = _light(sun, sun_times[0] - now)
    phase = _phase(moon.lit, waxing=full < new)
    planets = {name: position(name, place, now) for name in PLANETS}
    risen = [f"{n} is {_stands(p)}, in {p.constellation}." for n, p in planets.items() if p.is_up]
    if risen and sun.altitude > _CIVIL_TWILIGHT:
        risen.append("The sky is too bright to see planets well.")
    said = {
        "sun": f"At {spoken(now)} it is {light}. The sun is {_course(sun, sun_times, now)}",
        "moon": f"The moon is {phase}, {moon.lit:.0f}% lit, and {_course(moon, moon_times, now)} "
        f"The next {'full' if full < new else 'new'} moon is {_when(min(full, new), now)}.",
        "planets": " ".join(risen) or "No bright planet is above the horizon.",
    }
    taste = f"It is {light}. The moon is {phase}, and {'up' if moon.is_up else 'down'}."
    contents = Ready(taste, [Item(text, key=key) for key, text in said.items()])
    return View(contents, now, min(now + GOOD_FOR_SECONDS, sun_times[0], moon_times[0]))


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
