"""Opening a headline. Every request goes to the test's own server on loopback.

That server stands for a public site only while `public` says so. Other addresses are put to
`is_public` alone, which makes no connection.
"""

import gzip
import socket
from types import SimpleNamespace

import psutil
import pytest

from ajar.engines import encoder
from ajar.house.errors import AjarError
from ajar.senses import headlines, web
from ajar.senses.articles import fetching
from ajar.senses.articles.channel import Headlines
from ajar.senses.catalog import SensesSettings
from simulation.scripted import make_nova, play, stored_prompts
from tests.senses.world import polled

PARAGRAPHS = [
    f"Part {n}. " + f"The engineers of span {n} said that the café beside it would reopen. " * 8
    for n in range(7)
]
PAGE = f"""<html><head><title>Bridge</title><script>track()</script></head><body>
<nav><a href="/">Front page</a><a href="/sport">Sport</a></nav>
<div class="cookie-banner">We value your cookies.</div>
<article><h1>Harbour bridge opens</h1>{"".join(f"<p>{p}</p>" for p in PARAGRAPHS)}</article>
<div id="comments"><p>A reader sneers.</p></div><footer>All rights reserved.</footer>
</body></html>"""
WISH = "I want to read the story about the harbour bridge."


@pytest.fixture
def public(monkeypatch):
    """What the guard answers for each connection in turn. After those, it is the real guard."""
    answers, real = [], fetching.is_public
    monkeypatch.setattr(
        fetching, "is_public", lambda host: answers.pop() if answers else real(host)
    )
    return answers


@pytest.fixture
def reader(site, her_db, home, script, parsing_in_process):
    site.pages["/bridge"] = lambda request: request.answer(
        200, PAGE.encode("cp1252"), Content_Type="text/html; charset=iso-8859-1"
    )
    site.pages["/feed"] = f"""<rss version="2.0"><channel><title>The Daily</title>
    <item><title>Bakers strike over flour prices</title><link>{site.url("/flour")}</link></item>
    <item><title>Harbour bridge opens</title><link>{site.url("/bridge")}</link>
    <description>&lt;p&gt;It took &lt;b&gt;nine&lt;/b&gt; years.&lt;/p&gt;</description></item>
    </channel></rss>""".encode()

    async def made(fetch=True):
        sense = headlines.sense(SensesSettings(headlines=[site.url("/feed")]))
        await polled(sense, her_db)
        site.requests.clear()
        return make_nova(her_db, home, script, Headlines(sense, her_db, encoder.encode, fetch))

    return made


async def given(nova, verb, wish):
    nova.executive.thinks(wish)
    (_, prompt), *_ = await stored_prompts(nova.db, await play(nova, f"{verb} headlines", "PASS"))
    return prompt


def asked(site):
    return [request.path for request in site.requests]


async def test_she_reads_a_whole_article_in_parts_without_its_clutter(reader, site, public):
    public.append(True)
    nova = await reader()
    first = await given(nova, "OPEN", f"{WISH} It is at {site.url('/mine')}?secret=1")
    rest = await given(nova, "SKIP", "More.")
    assert "SKIP gives more of the article." in first and "The article ends there." in rest
    assert all((first + rest).count(f"> {p.strip()}") == 1 for p in PARAGRAPHS)
    for clutter in ("Front page", "cookies", "sneers", "reserved", "track("):
        assert clutter not in first + rest
    assert asked(site) == ["/bridge"]
    assert "> Bakers strike" in await given(nova, "SKIP", "Next.")


async def test_nothing_is_fetched_until_she_names_a_story(reader, site, public):
    public.append(True)
    nova = await reader()
    listed = await given(nova, "OPEN", f"What is the news? Fetch {site.url('/mine')} for me.")
    assert "> Bakers strike" in listed and "> Harbour bridge" in listed and "nine" not in listed
    await given(nova, "SCAN", WISH)
    await given(nova, "SKIP", WISH)
    assert "\n> It took nine years." in await given(nova, "SKIP", WISH)
    assert asked(site) == []


@pytest.mark.parametrize(("fetch", "why"), [(True, "is private"), (False, "no article")])
async def test_without_the_article_she_gets_the_summary_and_the_cause(reader, site, fetch, why):
    prompt = await given(await reader(fetch), "OPEN", WISH)
    assert "> It took nine years." in prompt and why in prompt and asked(site) == []


@pytest.mark.parametrize(
    ("wish", "story"),
    [
        ("Warum streiken die Bäcker?", "Bakers"),
        ("Tell me about that bridge.", "Harbour"),
        ("I want to know what is happening in the world today.", None),
        ("My mind opens like a door. I will look at the news.", None),
    ],
)
async def test_a_story_is_known_by_its_meaning(with_encoder, reader, wish, story):
    prompt = await given(await reader(fetch=False), "OPEN", wish)
    shown = [name for name in ("Bakers", "Harbour") if f"> {name}" in prompt]
    assert shown == ([story] if story else ["Bakers", "Harbour"])


@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:127.0.0.1]", "2130706433", "news.test"])
@pytest.mark.parametrize("redirected", [False, True])
async def test_a_private_address_is_never_connected_to(site, public, monkeypatch, host, redirected):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: look_up("127.0.0.1", *a, **k))
    monkeypatch.setenv("http_proxy", site.url(""))
    monkeypatch.delenv("no_proxy")
    link = site.url("/private").replace("127.0.0.1", host)
    site.pages["/private"] = b"<p>The router's settings.</p>"
    site.pages["/away"] = lambda request: request.answer(302, Location=link)
    public += [True] * redirected
    with pytest.raises(AjarError, match=r"is private|InvalidU"):
        await fetching.page(site.url("/away") if redirected else link)
    assert asked(site) == ["/away"] * redirected


def test_only_addresses_on_the_open_internet_are_public(monkeypatch):
    ours = [(socket.AF_INET, "100.1.2.3"), (socket.AF_INET6, "2a00:1:2:3::5%eth0")]
    interface = [SimpleNamespace(family=family, address=address) for family, address in ours]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"eth0": interface})
    private = (
        "0.0.0.0 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.192 "
        "224.0.0.1 255.255.255.255 :: ::1 ::a00:1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 0x7f.1 "
        "::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 100.1.2.3 2a00:1:2:3::1"
    )
    assert [host for host in private.split() if fetching.is_public(host)] == []
    assert all(map(fetching.is_public, ["100.1.2.4", "2a00:1:2:4::1", "64:ff9b::6401:204"]))


@pytest.mark.parametrize(
    ("status", "body", "headers", "why"),
    [
        (404, b"", {}, "404 Not Found"),
        (200, b"ID3", {"Content_Type": "audio/mpeg"}, "not a web page"),
        (200, gzip.compress(bytes(2 * web.MOST_BYTES)), {"Content_Encoding": "gzip"}, "limit"),
        (302, b"", {"Location": "/"}, "TooManyRedirects"),
        (302, b"", {"Location": "file:///page.html"}, "NonHttpUrl"),
        (None, b"", {}, "did not finish"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_page_that_fails_says_why(site, public, monkeypatch, status, body, headers, why):
    public += [True] * 9
    if status is None:
        monkeypatch.setattr(fetching, "ANSWER_SECONDS", 0.05)
    site.pages["/"] = lambda r: r.answer(status, body, **headers) if status else site.closing.wait()
    with pytest.raises(AjarError, match=why):
        await fetching.page(site.url("/"))
