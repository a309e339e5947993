"""What the senses' tests share: feeds and forecasts to serve, and one round of polling."""

import json
import subprocess
import sys
from xml.sax.saxutils import escape

from ajar.senses.polling import poll_once
from ajar.senses.sense import SenseChannel


def rss(*titles, name="The Daily"):
    items = "".join(f"<item><title>{escape(title)}</title></item>" for title in titles)
    return f'<rss version="2.0"><channel><title>{name}</title>{items}</channel></rss>'.encode()


def forecast(time="2026-01-01T12:00", **current):
    current = {"time": time, "temperature_2m": 4.2, "weather_code": 61} | current
    daily = {"time": ["2026-01-01"], "temperature_2m_max": [6.5]}
    return json.dumps({"utc_offset_seconds": 0, "current": current, "daily": daily}).encode()


async def polled(sense, db):
    """The channel's contents after each source has been tried once."""
    for source in sense.sources:
        await poll_once(sense, source, db)
    return await SenseChannel(sense, db).read()


def whole(contents):
    return "\n".join(item.text for item in contents.items)


def ajar(*arguments):
    command = [sys.executable, "-m", "ajar", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)
