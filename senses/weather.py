"""`weather`: how it is outside now, in the next hours, and today and tomorrow."""

from datetime import UTC, datetime

from pydantic import Field

from ajar.house.channel import Item, Ready
from ajar.house.clock import spoken
from ajar.house.settings.section import WebAddress
from ajar.senses import open_meteo
from ajar.senses.compass import direction
from ajar.senses.open_meteo import Conditions, Weather
from ajar.senses.place import PlaceSettings
from ajar.senses.sense import Period, Sense, Source

CREDIT = "Open-Meteo.com"
_HOURS_AHEAD = (3, 6, 12)
# The WMO codes that Open-Meteo uses.
_KINDS = {
    0: "clear sky",
    1: "mainly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    48: "freezing fog",
    51: "light drizzle",
    53: "drizzle",
    55: "heavy drizzle",
    56: "light freezing drizzle",
    57: "freezing drizzle",
    61: "light rain",
    63: "rain",
    65: "heavy rain",
    66: "light freezing rain",
    67: "freezing rain",
    71: "light snow",
    73: "snow",
    75: "heavy snow",
    77: "snow grains",
    80: "light showers",
    81: "showers",
    82: "violent showers",
    85: "light snow showers",
    86: "heavy snow showers",
    95: "thunderstorm",
    96: "thunderstorm with hail",
    99: "thunderstorm with heavy hail",
}


class Settings(PlaceSettings):
    weather: bool = Field(True, strict=True)
    """`false` keeps the place on this machine, for `sky` alone."""
    weather_url: WebAddress = "https://api.open-meteo.com/v1/forecast"
    """For an Open-Meteo server of your own."""
    weather_seconds: Period = 1800
    """Between polls."""


def sense(settings: Settings, *_: object) -> Sense[Weather]:
    sources = []
    if settings.weather and (place := settings.place):
        url = settings.weather_url
        sources.append(
            Source[Weather](
                f"weather {place}", CREDIT, lambda _, now: open_meteo.ask(url, place, now)
            )
        )
    return Sense(
        name="weather",
        about="temperature, rain, wind and the forecast",
        needs="Set latitude and longitude under [senses]."
        if settings.weather
        else "It is turned off by weather = false under [senses].",
        sources=sources,
        seconds=settings.weather_seconds,
        reading=Weather,
        on_the_web=True,
        tell=lambda readings: tell(readings[0]),
    )


def tell(weather: Weather) -> Ready:
    now = weather.current
    assert now is not None, "an answer without it is never kept"

    def local(at: float) -> datetime:
        return datetime.fromtimestamp(at + weather.utc_offset, UTC)

    said = {"now": f"At {spoken(now.at)} ({local(now.at):%H:%M} local time): {in_full(now)}."}
    ahead = [hour for hour in weather.hours if hour.at > now.at]
    hours = [ahead[n - 1] for n in _HOURS_AHEAD if n <= len(ahead)]
    if later := [f"at {local(h.at):%H:%M} {in_brief(h)}" for h in hours if in_brief(h)]:
        said["hours"] = f"Forecast, in local time: {'; '.join(later)}."
    for day in [day for day in weather.days if day.at + 86_400 > now.at][:2]:
        if words := in_full(day):
            date = f"{local(day.at):%A %Y-%m-%d}"
            said[date] = f"Forecast for {date}: {words}."
    return Ready(in_brief(now), [Item(text, CREDIT, key) for key, text in said.items()])


def in_brief(conditions: Conditions) -> str:
    """In whole degrees, so that her guide changes only when the weather does."""
    degrees = "" if conditions.celsius is None else f"{round(conditions.celsius)} °C"
    return ", ".join(filter(None, (_kind(conditions), degrees)))


def in_full(conditions: Conditions) -> str:
    figures = (
        ("{:g} °C", conditions.celsius),
        ("high {:g} °C", conditions.high),
        ("low {:g} °C", conditions.low),
        ("humidity {:g}%", conditions.humidity),
        ("wind {:g} km/h", conditions.wind_kmh),
    )
    words = [form.format(value) for form, value in figures if value is not None]
    if conditions.wind_kmh and conditions.wind_from is not None:
        words[-1] += f" from the {direction(conditions.wind_from)}"
    return ", ".join(filter(None, (_kind(conditions), *words)))


def _kind(conditions: Conditions) -> str:
    code = conditions.code
    return "" if code is None else _KINDS.get(code, f"weather of WMO code {code}")
