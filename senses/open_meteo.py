"""Asks Open-Meteo for the weather. A null is unknown, and never zero."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ajar.house.clock import spoken
from ajar.house.errors import AjarError
from ajar.senses import web

OLDEST_SECONDS = 3 * 3600
_QUESTION = {
    "current": "temperature_2m,relative_humidity_2m,weather_code,wind_speed_10m,wind_direction_10m",
    "hourly": "temperature_2m,weather_code",
    "daily": "temperature_2m_max,temperature_2m_min,weather_code",
    "forecast_days": 2,
    "timezone": "auto",
}


def _named(*names: str, **limits: Any) -> Any:
    """The older `current_weather` block spells the same things another way."""
    return Field(None, validation_alias=AliasChoices(*names), **limits)


class Conditions(BaseModel):
    """At a moment, or over the day that starts then."""

    model_config = ConfigDict(allow_inf_nan=False, populate_by_name=True)

    at: float = Field(ge=0, lt=1e11)
    code: int | None = _named("weather_code", "weathercode")
    celsius: float | None = _named("temperature_2m", "temperature", gt=-100, lt=70)
    high: float | None = _named("temperature_2m_max", gt=-100, lt=70)
    low: float | None = _named("temperature_2m_min", gt=-100, lt=70)
    humidity: float | None = _named("relative_humidity_2m", ge=0, le=100)
    wind_kmh: float | None = _named("wind_speed_10m", "windspeed", ge=0, lt=500)
    wind_from: float | None = _named("wind_direction_10m", "winddirection", ge=0, le=360)


class Weather(BaseModel):
    utc_offset: int = Field(gt=-86_400, lt=86_400)
    current: Conditions | None
    hours: list[Conditions]
    days: list[Conditions]


async def ask(url: str, place: tuple[float, float], now: float) -> Weather:
    # A hundredth of a degree is about a kilometre: enough for weather, too little to find a house.
    where = {"latitude": f"{place[0]:.2f}", "longitude": f"{place[1]:.2f}"}
    reply = await web.get(f"{url}{'&' if '?' in url else '?'}{urlencode(where | _QUESTION)}", {})
    reply.require_success(now, _reason(reply.body))
    weather = parse(reply.body)
    current = weather.current
    if current is None or (current.celsius is None and current.code is None):
        raise AjarError("The answer holds no current weather.")
    if current.at < now - OLDEST_SECONDS:
        raise AjarError(f"The answer holds old weather, from {spoken(current.at)}.")
    return weather


def parse(body: bytes) -> Weather:
    try:
        answer = json.loads(body)
        offset = answer["utc_offset_seconds"]
        current = answer.get("current") or answer.get("current_weather")
        return Weather(
            utc_offset=offset,
            current=_conditions(current, offset) if current else None,
            hours=_rows(answer.get("hourly") or {}, offset),
            days=_rows(answer.get("daily") or {}, offset),
        )
    except ValidationError as error:
        name = error.errors()[0]["loc"][-1]
        raise AjarError(f"The answer holds an impossible {name}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise AjarError("The answer is not a weather report.") from None


def _rows(columns: Mapping[str, list[Any]], offset: int) -> list[Conditions]:
    rows = zip(*columns.values(), strict=True)
    return [_conditions(dict(zip(columns, row, strict=True)), offset) for row in rows]


def _conditions(row: Mapping[str, Any], offset: int) -> Conditions:
    at = row["time"]
    if isinstance(at, str):  # local time, with no zone written
        at = datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp() - offset
    return Conditions.model_validate({**row, "at": at})


def _reason(body: bytes) -> str:
    try:
        return str(json.loads(body)["reason"]).rstrip(".")
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
