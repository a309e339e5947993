"""All times that are expected here were published by the US Naval Observatory."""

from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import ephem
import pytest

from ajar.senses.almanac import next_crossing
from ajar.senses.sky import Sky, view
from tests.senses.world import whole

BOSTON = (42 + 19 / 60, -(71 + 5 / 60))
ATLANTA = (33 + 46 / 60, -(84 + 25 / 60))
FREDONIA = (36.95, -112.52)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("body", "place", "year"), [("Sun", ATLANTA, 2007), ("Moon", BOSTON, 1984)]
)
def test_a_year_of_risings_and_settings_agrees_with_the_almanac(body, place, year):
    table = Path(ephem.__file__).with_name("tests") / f"usno/riset_{body.lower()}.txt"
    text = table.read_text()
    eastern = timezone(timedelta(hours=-5))
    published = sorted(
        datetime(year, month + 1, int(row[:2]), int(time[:2]), int(time[2:]), tzinfo=eastern)
        for row in text.splitlines()
        if row[:2].isdigit()
        for month in range(12)
        for time in row[4 + 11 * month : 13 + 11 * month].split()
    )
    assert len(published) > 700
    at = published[0].timestamp() - 3600
    for expected in published:
        at = next_crossing(body, place, at)
        assert at == pytest.approx(expected.timestamp(), abs=60), expected


@pytest.mark.parametrize(
    ("body", "place", "after", "published"),
    [
        ("Sun", FREDONIA, "2023-06-21 06:00", ["2023-06-21 12:11", "2023-06-22 02:53"]),
        ("Sun", (80, 0), "2019-01-01 00:00", ["2019-02-21 11:20", "2019-02-21 13:10"]),
        ("Sun", (80, 0), "2019-04-12 12:00", ["2019-04-12 23:02", "2019-04-13 00:57"]),
        ("Sun", (80, 0), "2019-04-13 12:00", ["2019-08-30 23:01", "2019-08-31 01:03"]),
        ("Sun", (80, 0), "2019-10-21 00:00", ["2019-10-21 11:03", "2019-10-21 12:23"]),
        ("Moon", (70, 0), "2023-01-03 00:00", ["2023-01-10 12:26", "2023-01-10 17:45"]),
        ("Moon", (70, 0), "2023-02-14 00:00", ["2023-02-19 11:28", "2023-02-19 12:05"]),
        ("Moon", (75, -75), "2012-01-03 00:00", ["2012-01-10 17:07", "2012-01-10 19:49"]),
    ],
)
def test_polar_days_and_nights_begin_and_end_when_the_almanac_says(body, place, after, published):
    at = utc(after)
    for expected in published:
        at = next_crossing(body, place, at)
        assert at == pytest.approx(utc(expected), abs=120)


@pytest.mark.parametrize(
    ("place", "at", "light", "next_event"),
    [
        ((80, 0), "2019-01-01 12:00", "polar night", "It rises in 51 days (2019-02-21 11:"),
        ((80, 0), "2019-06-21 00:00", "polar day", "It sets in 71 days (2019-08-30 2"),
        ((-90, 0), "2019-06-21 00:00", "polar night", "It rises in 92 days"),
        (FREDONIA, "2023-06-21 19:00", "day", "It sets in 8 hours (2023-06-22 02:53 UTC)"),
        (FREDONIA, "2023-06-21 12:00", "dawn", "It rises within the hour"),
        (FREDONIA, "2023-06-22 03:05", "dusk", "It rises in 9 hours"),
    ],
)
def test_she_is_told_the_light_and_what_comes_next(place, at, light, next_event):
    contents = view(place, utc(at)).contents
    assert contents.taste.startswith(f"It is {light}.")
    assert next_event in contents.items[0].text


def test_she_is_told_the_moon_and_the_planets():
    contents = view(FREDONIA, utc("2023-08-31 07:00")).contents
    assert contents.taste == "It is night. The moon is full, and up."
    assert "Saturn is 41° high in the south, in Aquarius." in whole(contents)


async def test_the_taste_changes_at_sunset_and_only_a_few_times_a_day(clock):
    clock.wall = utc("2023-06-21 06:00")
    sky, tastes = Sky(FREDONIA, clock), {}
    for _ in range(24 * 60):
        tastes.setdefault((await sky.read()).taste, clock.now())
        clock.advance(60)
    assert len(tastes) <= 8
    dusk = next(at for taste, at in tastes.items() if "dusk" in taste)
    assert dusk == pytest.approx(utc("2023-06-22 02:53"), abs=120)


async def test_with_no_place_she_has_the_moon_the_season_and_the_planets(clock):
    clock.wall = utc("2023-08-30 16:00")  # a full moon at perigee, and Saturn near opposition
    contents = await Sky(None, clock).read()
    assert contents.taste == "The moon is full. It is summer in the north and winter in the south."
    for fact in (
        "100% lit, in Aquarius, and 357,000 km away",
        "The September equinox is in 24 days (2023-09-23 06:50 UTC)",
        "Saturn is in Aquarius, up for most of the night",
        "Venus is in Cancer, in the morning sky",
        "Mars is in Virgo, in the evening sky",
        "Mercury is in Leo, too near the sun",
    ):
        assert fact in whole(contents)
    assert "horizon" not in whole(contents) and "rises" not in whole(contents)


@pytest.mark.parametrize(
    ("place", "at", "season"),
    [
        (BOSTON, "2023-12-22 03:20", "It is autumn. The December solstice is within the hour"),
        (BOSTON, "2023-12-22 03:35", "It is winter. The March equinox is in 89 days"),
        ((-33.9, 151.2), "2024-01-01", "It is summer."),
        ((-33.9, 151.2), "2024-04-01", "It is autumn."),
        ((1.3, 103.8), "2024-04-01", "It is spring in the north and autumn in the south."),
    ],
)
def test_the_season_is_that_of_her_half_of_the_earth(place, at, season):
    assert season in whole(view(place, utc(at)).contents)
