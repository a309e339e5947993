"""Offers a place and a few feeds. Nothing is fetched unless it is chosen."""

import asyncio
import re
import time
from functools import partial
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from ajar.commands.common import print_text
from ajar.commands.setting_up import files
from ajar.commands.setting_up.dialogue import NONE, Dialogue, picked
from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.house.text import counted
from ajar.senses import catalog, web
from ajar.senses.headlines import feed_in

TOWNS_URL = "https://geocoding-api.open-meteo.com/v1/search"
FEEDS = {
    "https://feeds.bbci.co.uk/news/world/rss.xml": "BBC",
    "https://www.nasa.gov/feed/": "NASA",
    "https://www.quantamagazine.org/feed/": "Quanta",
    "https://aeon.co/feed.rss": "Aeon",
}


class Town(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.name, self.admin1, self.country)))


class Towns(BaseModel):
    results: list[Town] = []


def choose(home: Home, talk: Dialogue, place: str | None, feeds: str | None) -> None:
    now = catalog.settings_of(home.settings())
    if talk.asks or place or feeds:
        print("\nWhatever you put on her guide, she may repeat to any member who writes to her.")
    talk.say("A place gives her the weather and the local sky. It is sent to Open-Meteo.")
    shown = "{}, {}".format(*now.place) if now.place else NONE
    talk.ask("A town, or latitude, longitude", place, partial(_place, home, talk), shown)
    talk.say(
        "\nFeeds give her headlines, and the house fetches the article of one that she opens.\n"
        "Give numbers from this list, or any RSS or Atom URLs."
    )
    talk.show(list(FEEDS.values()))
    shown = " ".join(FEEDS.get(url, url) for url in now.headlines) or NONE
    talk.ask("Feeds to add", feeds, partial(_feeds, home, talk), shown)
    (library := home.folder / "library").mkdir(exist_ok=True)
    talk.say(f"She can also read the books and notes that you put in {library}.")


def _place(home: Home, talk: Dialogue, answer: str) -> None:
    if answer.lower() == NONE:
        files.save(home, "senses", {"latitude": None, "longitude": None})
    elif found := re.fullmatch(r"([-+]?\d+(?:\.\d+)?)[,\s]+([-+]?\d+(?:\.\d+)?)", answer):
        files.save(home, "senses", {"latitude": float(found[1]), "longitude": float(found[2])})
    elif answer:
        towns = asyncio.run(_towns(answer))
        names = dict(enumerate(map(str, towns), 1))
        town = towns[0]
        if len(towns) > 1:
            talk.show(list(names.values()))
            number = talk.ask("Which", None, lambda n: picked(n or "1", names, "town"), names[1])
            town = towns[number - 1]
        files.save(home, "senses", {"latitude": town.latitude, "longitude": town.longitude})
        print_text(f"Her place is {town}.")


async def _towns(answer: str) -> list[Town]:
    """The search takes a name alone, so `Paris, Texas` is narrowed here."""
    name, _, region = (part.strip() for part in answer.partition(","))
    cure = "Give its latitude and longitude, such as 52.5, 13.4."
    try:
        reply = await web.get(f"{TOWNS_URL}?{urlencode({'name': name, 'count': 10})}", {})
        reply.require_success(time.time())
        towns = Towns.model_validate_json(reply.body).results
    except (AjarError, ValidationError) as error:
        cause = error if isinstance(error, AjarError) else "The answer was no list of towns."
        raise AjarError(f"Could not look {name} up. {cause} {cure}") from None
    if not (towns := [town for town in towns if region.casefold() in str(town).casefold()]):
        raise UsageError(f"Open-Meteo knows no {answer}. {cure}")
    return towns


def _feeds(home: Home, talk: Dialogue, answer: str) -> None:
    """Adds to those that are set. `none` takes them all out first."""
    urls = list(catalog.settings_of(home.settings()).headlines)
    for word in re.findall(r"[^\s,]*://\S*[^\s,]|[^\s,]+", answer):
        if word.lower() == NONE:
            urls = []
        elif (url := word if "://" in word else picked(word, FEEDS, "feed")) not in urls:
            files.settings_with(home, "senses", {"headlines": [*urls, url]})
            try:
                print_text(f"{url} has {counted(asyncio.run(_headlines(url)), 'headline')}.")
                urls.append(url)
            except AjarError as error:
                talk.problems.append(f"The feed {url} was left out. {error}")
    if answer:
        files.save(home, "senses", {"headlines": urls or None})


async def _headlines(url: str) -> int:
    return len((await feed_in(await web.get(url, {}), time.time())).headlines)
