import json

import pytest

from ajar.house.channel import Broken, NotConnected
from ajar.house.clock import iso
from ajar.senses import open_meteo, weather
from ajar.senses.catalog import SensesSettings
from tests.senses.world import forecast, polled, whole


def sense_of(site, **more):
    place = {"latitude": 40.712_81, "longitude": -74.2}
    return weather.sense(SensesSettings(weather_url=site.url("/"), **place, **more))


@pytest.mark.parametrize(
    "name", ["current_new_york.json", "current_weather_munich.json", "hourly_daily_nulls.json"]
)
def test_every_sample_gives_its_expected_values(samples, name):
    expected = json.loads((samples / "weather/expected.json").read_text())[name]
    parsed = open_meteo.parse((samples / "weather" / name).read_bytes())
    now, today = parsed.current, parsed.days[0]
    found = {
        "time_utc": now and iso(now.at),
        "temperature_c": now and now.celsius,
        "relative_humidity_percent": now and now.humidity,
        "wind_speed_kmh": now and now.wind_kmh,
        "wind_direction_deg": now and now.wind_from,
        "weather": now and weather.in_brief(now).partition(",")[0],
        "hourly_rows": len(parsed.hours),
        "daily_rows": len(parsed.days),
        "first_day_max_c": today.high,
        "first_day_min_c": today.low,
        "first_day_weather": weather.in_brief(today),
    }
    both = found.keys() & expected.keys()
    assert len(both) >= 6
    assert {key: found[key] for key in both} == {key: expected[key] for key in both}


async def test_she_reads_a_real_answer_in_words(samples, site, db):
    site.pages["/"] = (samples / "weather/current_new_york.json").read_bytes()
    contents = await polled(sense_of(site), db)
    assert contents.taste == "overcast, -1 °C"
    assert contents.items[0].text == (
        "At 2026-02-06 21:30 UTC (16:30 local time): "
        "overcast, -1.4 °C, humidity 60%, wind 4.8 km/h from the south-east."
    )
    assert "Saturday 2026-02-07: light snow, high -5.3 °C, low -17.7 °C." in whole(contents)
    assert "latitude=40.71&longitude=-74.20&" in site.requests[0].path


async def test_a_real_refusal_is_told_with_its_reason(samples, site, db):
    body = (samples / "weather/error_400.json").read_bytes()
    site.pages["/"] = lambda request: request.answer(400, body)
    broken = await polled(sense_of(site), db)
    assert f"400 Bad Request: {json.loads(body)['reason']}." in broken.cause


async def test_a_null_is_left_out_and_a_zero_is_not(site, db):
    site.pages["/"] = forecast(temperature_2m=None, wind_speed_10m=None, wind_direction_10m=90)
    assert (await polled(sense_of(site), db)).items[0].text.endswith("time): light rain.")
    site.pages["/"] = forecast(temperature_2m=0, weather_code=0)
    assert (await polled(sense_of(site), db)).taste == "clear sky, 0 °C"


async def test_the_taste_does_not_change_with_the_time_or_a_tenth_of_a_degree(site, db, clock):
    site.pages["/"] = forecast()
    first = await polled(sense_of(site), db)
    clock.advance(1800)
    site.pages["/"] = forecast("2026-01-01T12:30", temperature_2m=4.3)
    second = await polled(sense_of(site), db)
    assert first.taste == second.taste and first.items != second.items


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (forecast(temperature_2m=None, weather_code=None), "no current weather"),
        (b'{"utc_offset_seconds": 0}', "no current weather"),
        (forecast("2025-12-31T12:00"), "old weather, from 2025-12-31 12:00 UTC"),
        (forecast(temperature_2m=float("nan")), "impossible temperature_2m"),
        (forecast(time=None), "impossible"),
        (b"null", "not a weather report"),
        (b"<html>Sign in to this network</html>", "not a weather report"),
        (b"[" * 100_000, "not a weather report"),
        (lambda request: request.answer(429, b'{"reason": "Daily limit"}'), "Daily limit"),
    ],
    ids=range(9),
)
async def test_a_bad_answer_leaves_the_last_reading_with_its_real_time(
    site, db, clock, page, cause
):
    site.pages["/"] = page
    assert isinstance(await polled(sense_of(site), db), Broken)
    site.pages["/"] = forecast()
    await polled(sense_of(site), db)
    site.pages["/"] = page
    clock.advance(1800)
    stale = await polled(sense_of(site), db)
    assert stale.taste.startswith("Stale since 2026-01-01 12:00 UTC.") and cause in stale.taste
    assert "At 2026-01-01 12:00 UTC (12:00 local time): light rain, 4.2 °C." in whole(stale)


async def test_a_place_can_be_given_for_the_sky_alone(site, db):
    assert isinstance(await polled(sense_of(site, weather=False), db), NotConnected)
    assert not site.requests
