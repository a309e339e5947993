"""Her diary on the public pages, and its feed."""

import html
from xml.etree import ElementTree

import feedparser

from ajar.council.diary.asking import APART_SECONDS
from ajar.pages import folder
from tests.council.story import Actor, cycle
from tests.council.test_diary import PAGE, diarist
from tests.pages.houses import Read, pages_of

ROUGH = "<script>alert(1)</script> & ]]> \uffff\nA second line."


async def feed_of(db, home, site):
    folder.write(site, await pages_of(db, home))
    ElementTree.parse(site / "diary.xml")
    feed = feedparser.parse(site / "diary.xml")
    assert (feed.version, feed.bozo, feed.feed.author) == ("atom10", False, "Nova")
    assert feed.feed.id and feed.feed.updated_parsed
    return feed


async def test_only_her_pages_are_published_as_text_and_keep_their_ids(
    her_db, home, clock, tmp_path
):
    assert (await feed_of(her_db, home, tmp_path)).entries == []
    her, feeds = diarist(her_db, home, Actor()), []
    her.executive.at("answer", "zq-answer")
    for said in (PAGE, "I decline, zq-refusal.", ROUGH):
        her.executive.at("diary", said)
        await cycle(her)
        feeds.append(await feed_of(her_db, home, tmp_path))
        clock.advance(APART_SECONDS)

    rough, first = feeds[-1].entries
    assert (first.id, feeds[-1].feed.id) == (feeds[0].entries[0].id, feeds[0].feed.id)
    assert first.id != rough.id and first.content[0].value == PAGE
    assert html.unescape(rough.content[0].value).startswith("<script>alert(1)</script> & ]]>")
    written = await pages_of(her_db, home)
    read = Read(written["diary.html"])
    assert PAGE in read.text and "script" not in [tag for tag, _ in read.tags]
    assert ("article", {"class": "entry", "id": first.link.partition("#")[2]}) in read.tags
    assert "zq-" not in "".join(written.values())
