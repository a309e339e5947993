import gzip
import json

import pytest

from ajar.house.channel import Broken, Empty
from ajar.house.clock import iso
from ajar.senses import feed, headlines, kept, web
from ajar.senses.catalog import SensesSettings
from simulation.clock import NOON
from tests.senses.world import ajar, polled, rss, whole

pytestmark = pytest.mark.usefixtures("parsing_in_process")


def sense_of(site, *paths):
    return headlines.sense(SensesSettings(headlines=[site.url(path) for path in paths]))


def titles(contents):
    return [item.text.rpartition(" (")[0] for item in contents.items]


def test_every_sample_feed_gives_its_expected_values(samples):
    for name, expected in json.loads((samples / "feeds/expected.json").read_bytes()).items():
        parsed = feed.parse((samples / "feeds" / name).read_bytes())
        first = next(iter(parsed.headlines), None)
        found = {
            "entries": len(parsed.headlines),
            "feed_title": parsed.title,
            "first_title": first and first.title,
            "first_link": first and first.link,
            "first_date_utc": first and first.at and iso(first.at),
        }
        assert {key: found[key] for key in expected} == expected, name


@pytest.mark.parametrize(
    ("entry", "title"),
    [
        ("<title>Fish & chips</title>", "Fish & chips"),
        ("<title>AT&amp;T says 1 &lt; 2</title>", "AT&T says 1 < 2"),
        ("<title><![CDATA[It&#8217;s <b>here</b><br>now]]></title>", "It’s here now"),
        ("<title>Two\n  lines</title>", "Two lines"),
        ("<description>&lt;p&gt;A post&lt;/p&gt;</description>", "A post"),
    ],
)
def test_a_title_becomes_one_line_of_plain_text(entry, title):
    body = f'<rss version="2.0"><channel><item>{entry}</item></channel></rss>'.encode()
    assert [headline.title for headline in feed.parse(body).headlines] == [title]


async def test_an_unchanged_feed_is_asked_for_on_condition_and_stays_fresh(site, db, clock):
    date = "Thu, 01 Jan 2026 11:00:00 GMT"
    site.pages["/"] = lambda request: request.answer(200, rss("A"), ETag='"7"', Last_Modified=date)
    first = await polled(sense_of(site, "/"), db)
    site.pages["/"] = lambda request: request.answer(304)
    clock.advance(86_400)
    assert await polled(sense_of(site, "/"), db) == first
    asked = site.requests[-1].headers
    assert (asked["If-None-Match"], asked["If-Modified-Since"]) == ('"7"', date)


async def test_no_headline_comes_twice_or_becomes_news_again(site, db, clock):
    sense = sense_of(site, "/a", "/b")
    site.pages |= {"/a": rss("Old", "Old", "Shared"), "/b": rss("SHARED")}
    await polled(sense, db)
    for listed in (["New"], ["Old", "New"]):
        clock.advance(900)
        site.pages["/a"] = rss(*listed)
        contents = await polled(sense, db)
    assert [title.lower() for title in titles(contents)] == ["new", "shared", "old"]
    assert contents.taste == "New"
    assert "Old (The Daily, 2026-01-01 12:00 UTC)" in whole(contents)


async def test_a_busy_feed_crowds_out_no_other_and_what_is_kept_is_bounded(site, db, clock):
    sense = sense_of(site, "/busy", "/quiet")
    site.pages["/quiet"] = rss("The quiet one")
    for day in range(4):
        clock.advance(86_400)
        site.pages["/busy"] = rss(*(f"Story {day}.{n}" for n in range(110)))
        contents = await polled(sense, db)
    assert len(contents.items) == headlines.OFFERED
    assert "The quiet one" in titles(contents)
    async with db.read() as tx:
        (busy,) = await sense.readings(tx, sense.sources[0])
    assert len(busy.headlines) == 2 * feed.MOST_HEADLINES


async def test_one_dead_feed_hides_no_other(site, db):
    site.pages |= {"/dead": lambda request: request.answer(404), "/alive": rss("A bridge opens")}
    contents = await polled(sense_of(site, "/dead?token=secret", "/alive"), db)
    assert contents.taste == "A bridge opens (1 of 2 sources failing)"
    assert "127.0.0.1 is broken. The server answered 404 Not Found." in whole(contents)
    assert "secret" not in str(contents)


BAD_PAGES = {
    "a web page": b"<!doctype html><html><body><h1>502 Bad Gateway</h1></body></html>",
    "it is empty": b"",
    "truncated": rss("A bridge opens", "A bridge closes")[:-35],
    "429 Too Many Requests": lambda request: request.answer(429),
    "500 Internal Server Error": lambda request: request.answer(500, rss("An error")),
    "over the limit of 5 MB": lambda request: request.answer(
        200, gzip.compress(b" " * 6_000_000), Content_Encoding="gzip"
    ),
    "The request failed": lambda request: request.answer(302, Location="/"),
}


@pytest.mark.parametrize("cause", BAD_PAGES)
async def test_a_bad_answer_is_broken_at_first_and_stale_later(site, db, clock, cause):
    sense = sense_of(site, "/")
    site.pages["/"] = BAD_PAGES[cause]
    broken = await polled(sense, db)
    assert isinstance(broken, Broken) and cause in broken.cause
    site.pages["/"] = rss("Good news")
    await polled(sense, db)
    site.pages["/"] = BAD_PAGES[cause]
    clock.advance(900)
    stale = await polled(sense, db)
    assert stale.taste.startswith("Stale since 2026-01-01 12:00 UTC.") and cause in stale.taste
    assert "Good news (The Daily, 2026-01-01 12:00 UTC)" in whole(stale)


async def test_a_server_that_drips_for_ever_is_given_up_on(site, db, monkeypatch):
    def drip(request):
        request.answer(200)
        while not site.closing.wait(0.02):
            request.wfile.write(b" ")

    monkeypatch.setattr(web, "ANSWER_SECONDS", 0.3)
    site.pages["/"] = drip
    assert "did not finish answering in 0.3 s" in (await polled(sense_of(site, "/"), db)).cause


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Thu, 01 Jan 2026 13:00:00 GMT", 3600), ("soon", 900), ("9" * 400, 86_400)],
    ids=["seconds", "date", "junk", "huge"],
)
async def test_retry_after_is_kept(site, db, header, seconds):
    site.pages["/"] = lambda request: request.answer(429, Retry_After=header)
    await polled(sense_of(site, "/"), db)
    async with db.read() as tx:
        (standing,) = (await kept.standings(tx, "headlines")).values()
    assert standing.not_before == NOON + seconds


async def test_a_feed_with_no_entries_is_empty_and_not_broken(site, db):
    site.pages["/"] = rss()
    assert await polled(sense_of(site, "/"), db) == Empty("The feeds have no headlines.")


def test_the_command_reads_an_address_and_refuses_a_web_page(site, tmp_path):
    site.pages["/news/feed"] = rss("A").replace(b"</item>", b"<link>a.html</link></item>")
    listed = json.loads(ajar("sense", "headlines", site.url("/news/feed"), "--json").stdout)
    assert listed == [{"title": "A", "link": site.url("/news/a.html"), "at": None}]
    (tmp_path / "feed.xml").write_bytes(BAD_PAGES["a web page"])
    done = ajar("sense", "headlines", tmp_path / "feed.xml", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith("feed.xml: It is not an RSS or Atom feed: it is a web page.\n")
