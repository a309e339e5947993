"""Reads the bytes of an RSS or Atom feed as plain headlines."""

import calendar
import io
from collections.abc import Mapping
from html.parser import HTMLParser
from typing import Any
from xml.sax import SAXException

from pydantic import BaseModel

from ajar.house.errors import AjarError
from ajar.house.text import one_line

MOST_HEADLINES = 100
TITLE_CHARACTERS = 300
SUMMARY_CHARACTERS = 1500
_LINK_CHARACTERS = 2000
_BREAKS = {"br", "p", "div", "li", "tr", "td", "h1", "h2", "h3", "blockquote"}


class Headline(BaseModel):
    key: str
    """What stays the same when its title is corrected, if the feed gives such a thing."""
    title: str | None
    link: str | None
    at: float | None
    summary: str = ""


class Feed(BaseModel):
    title: str
    headlines: list[Headline]


def parse(body: bytes, url: str = "", content_type: str = "") -> Feed:
    """The newest entries, each once, in the feed's own order."""
    import feedparser

    headers = {"content-location": url, "content-type": content_type or "application/xml"}
    # Given a string or bytes, feedparser would open it as an address or a path.
    parsed = feedparser.parse(io.BytesIO(body), response_headers=headers)
    if not parsed.get("version"):
        kind = "a web page" if b"<html" in body[:2000].lower() else "something else"
        raise AjarError(f"It is not an RSS or Atom feed: it is {kind if body else 'empty'}.")
    # feedparser mends what it can, and would mend half a file into half a headline.
    fault = parsed.get("bozo_exception")
    if isinstance(fault, SAXException) and _ends_early(fault.getMessage()):
        raise AjarError("The feed is truncated: it ends in the middle.")
    by_title: dict[str, Headline] = {}
    for headline in map(_headline, parsed.entries):
        by_title.setdefault(f"{headline.title} {headline.link}", headline)
    headlines = list(by_title.values())
    newest = sorted(range(len(headlines)), key=lambda n: -(headlines[n].at or 0))[:MOST_HEADLINES]
    return Feed(
        title=one_line(_plain(parsed.feed.get("title_detail")), 40),
        headlines=[headlines[n] for n in sorted(newest)],
    )


def _ends_early(expat_message: str) -> bool:
    return expat_message.startswith(("no element found", "unclosed", "partial character"))


def _headline(entry: Any) -> Headline:
    summary = _plain(entry.get("summary_detail") or next(iter(entry.get("content", ())), None))
    # Posts on a microblog have a text and no title.
    title = _plain(entry.get("title_detail")) or summary
    link = str(entry.get("link", ""))
    is_web = link.lower().startswith(("http://", "https://")) and len(link) <= _LINK_CHARACTERS
    date = entry.get("published_parsed") or entry.get("updated_parsed")
    return Headline(
        key=one_line(entry.get("id") or f"{title} {link}", _LINK_CHARACTERS),
        title=one_line(title, TITLE_CHARACTERS) or None,
        link=one_line(link, _LINK_CHARACTERS) if is_web else None,
        # Feeds write the year 1 or 1970 for "no date".
        at=calendar.timegm(date) if date and date.tm_year > 1970 else None,
        summary=""
        if summary == title[:TITLE_CHARACTERS]
        else one_line(summary, SUMMARY_CHARACTERS),
    )


def _plain(detail: Mapping[str, str] | None) -> str:
    if not detail:
        return ""
    if "html" not in detail["type"]:
        return detail["value"].strip()
    words = _Words()
    words.feed(detail["value"])
    words.close()
    return "".join(words.pieces).strip()


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BREAKS:
            self.pieces.append(" ")
