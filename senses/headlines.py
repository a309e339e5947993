"""`headlines`: the newest entries of some feeds, each once, with no feed crowding out another."""

from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from urllib.parse import urlsplit

from pydantic import Field, StrictBool

from ajar.house.apart import apart
from ajar.house.channel import Empty, Item, Ready
from ajar.house.clock import spoken
from ajar.house.settings.section import Section, WebAddress
from ajar.house.text import one_line
from ajar.senses import web
from ajar.senses.feed import MOST_HEADLINES, Feed, Headline
from ajar.senses.sense import Period, Sense, Source

OFFERED = 20
PARSE_SECONDS = 60
_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


class Fetched(Feed):
    """A feed's headlines so far, newest first. One with no date has the time it was first seen."""

    host: str
    conditions: dict[str, str]
    """The headers with which to ask whether it has changed."""


@dataclass(frozen=True, kw_only=True)
class Story(Item):
    """A headline as she is offered it, with what the feed gave beside its title."""

    title: str
    summary: str
    link: str | None


class Settings(Section):
    headlines: tuple[WebAddress, ...] = Field((), max_length=20)
    """Up to 20 addresses of RSS or Atom feeds."""
    headlines_seconds: Period = 900
    """Time between polls of a feed."""
    articles: StrictBool = True
    """Whether the page of a headline that she opens is fetched. If not, she gets its summary."""


def sense(settings: Settings, *_: object) -> Sense[Fetched]:
    return Sense(
        name="headlines",
        about="the news, current events in the world",
        needs="List some feeds as headlines under [senses].",
        sources=[
            Source(f"headlines {url}", _host(url), partial(_fetch, url))
            for url in dict.fromkeys(settings.headlines)
        ],
        seconds=settings.headlines_seconds,
        reading=Fetched,
        on_the_web=True,
        tell=tell,
    )


async def parsed(body: bytes, url: str = "", content_type: str = "") -> Feed:
    # feedparser is pure Python, and takes seconds over a large feed.
    feed: Feed = await apart(
        "Reading the feed", "ajar.senses.feed:parse", body, url, content_type, seconds=PARSE_SECONDS
    )
    return feed


async def feed_in(reply: web.Reply, now: float) -> Feed:
    reply.require_success(now)
    return await parsed(reply.body, reply.url, reply.headers.get("content-type", ""))


async def _fetch(url: str, last: Fetched | None, now: float) -> Fetched:
    reply = await web.get(url, last.conditions if last else {})
    if reply.status == 304 and last:
        return last
    feed = await feed_in(reply, now)
    return Fetched(
        title=feed.title,
        headlines=merged(feed.headlines, last.headlines if last else [], now),
        host=_host(url),
        conditions={
            condition: value
            for validator, condition in _VALIDATORS.items()
            if (value := reply.headers.get(validator)) and value.isascii()
        },
    )


def merged(listed: list[Headline], before: list[Headline], now: float) -> list[Headline]:
    """A headline keeps its first date, so a feed that dates it anew cannot make it news again."""
    dates = {old.key: old.at for old in before}
    current = [
        new.model_copy(update={"at": dates.get(new.key) or min(new.at or now, now)})
        for new in listed
        if new.title
    ]
    keys = {new.key for new in current}
    gone = [old for old in before if old.key not in keys][:MOST_HEADLINES]
    return sorted([*current, *gone], key=lambda headline: -(headline.at or 0))


def tell(feeds: list[Fetched]) -> Ready | Empty:
    in_turn = chain.from_iterable(zip_longest(*([(f, h) for h in f.headlines] for f in feeds)))
    chosen: dict[str, tuple[Fetched, Headline]] = {}
    linked_by: dict[str, Fetched] = {}
    for feed, headline in filter(None, in_turn):
        # Some feeds give all their entries one link, so only another feed's link is a repeat.
        if not headline.link or linked_by.setdefault(headline.link, feed) is feed:
            chosen.setdefault((headline.title or "").casefold(), (feed, headline))
        if len(chosen) == OFFERED:
            break
    if not chosen:
        return Empty("The feeds have no headlines.")
    newest = sorted(chosen.values(), key=lambda pair: -(pair[1].at or 0))
    items = [
        Story(
            f"{headline.title} ({feed.title or feed.host}, {spoken(headline.at or 0)})",
            source=f"the feed at {feed.host}",
            key=(headline.title or "").casefold(),
            title=headline.title or "",
            summary=headline.summary,
            link=headline.link,
        )
        for feed, headline in newest
    ]
    return Ready(one_line(newest[0][1].title or "", 120), items)


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""
