"""The pages in Chromium, at the widths of a phone and a desktop, light and dark."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from ajar.council.channels.diary import Diary
from ajar.house.audit.outcomes import Fault
from ajar.house.database import Database
from ajar.house.home import Home
from ajar.pages import folder
from simulation.clock import FakeClock
from simulation.scripted import Script, make_nova, write
from tests.pages.houses import Feed, ask_to_quote, cycle, live, overrule, pages_of, start

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH"),
    pytest.mark.asyncio(loop_scope="module"),
]

# Text that is too faint or too small, and labels of a picture that collide or fall off it.
FLAWS = """() => {
  const light = colour => {
    const full = colour.startsWith('color(srgb') ? 1 : 255;
    const [r, g, b] = colour.match(/[\\d.]+/g).map(n => n / full)
      .map(n => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = e => {
    if (e.matches('.seat text')) return getComputedStyle(e.previousElementSibling).fill;
    const colour = getComputedStyle(e).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(e.parentElement) : colour;
  };
  const flaws = [];
  for (const e of document.body.querySelectorAll('*')) {
    if (![...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim())) continue;
    const style = getComputedStyle(e), drawn = e instanceof SVGElement;
    const [a, b] = [light(drawn ? style.fill : style.color), light(behind(e))];
    if (Math.max(a / b, b / a) < 4.5) flaws.push(`faint: ${e.textContent}`);
    const size = parseFloat(style.fontSize) * (drawn ? e.getScreenCTM().a : 1);
    if (size < 10) flaws.push(`small: ${e.textContent}`);
  }
  for (const picture of document.querySelectorAll('svg.picture')) {
    const frame = picture.getBoundingClientRect();
    const labels = [...picture.querySelectorAll('text')]
      .map(e => [e.textContent, e.getBoundingClientRect()]);
    labels.forEach(([text, a], n) => {
      if (a.left < frame.left - 2 || a.right > frame.right + 2) flaws.push(`cut: ${text}`);
      for (const [other, b] of labels.slice(n + 1))
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
          flaws.push(`collide: ${text}, ${other}`);
    });
  }
  return flaws;
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


async def live_roughly(nova, home):
    await start(nova, home)
    await write(nova.db, "Ada", "Hello.")
    await live(nova, "OPEN headlines", "OPEN mailbox", Fault("HTTP 500"), "MUTE wire", "PASS")
    await ask_to_quote(nova, {"<img src=/pixel onerror=alert(1)>" + "o" * 300: "yes"})
    nova.executive.says("<img src=/pixel>" + "o" * 300, when="public diary")
    await cycle(nova)
    await overrule(nova.db, by="W" * 80, why="w" * 500)
    await overrule(nova.db, by="<script>alert(2)</script>", why="<iframe src=/frame></iframe>")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(tmp_path_factory):
    """The address of a server with an empty house's pages in `empty`, and a lived one's."""
    public, home = tmp_path_factory.mktemp("public"), Home(tmp_path_factory.mktemp("house"))
    home.settings_file.write_text(
        '[models.claude]\napi = "anthropic"\nname = "claude"\n[residents.sage]\nmodel = "claude"\n'
    )
    async with Database.open(home.database_file, FakeClock(), hers=True) as db:
        folder.write(public / "empty", await pages_of(db, home))
        feeds = Feed(), Feed("averyveryverylongname"), Diary(db)
        await live_roughly(make_nova(db, home, Script(), *feeds, settings=home.settings()), home)
        folder.write(public / "lived", await pages_of(db, home))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=public)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=CHROMIUM, timeout=120_000)
        yield chromium
        await chromium.close()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [360, 1280])
async def test_each_page_fits_can_be_read_and_asks_for_nothing(browser, site, width, scheme):
    page = await browser.new_page(viewport={"width": width, "height": 720}, color_scheme=scheme)
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    names = ("empty/index", "lived/index", "lived/wiring", "lived/diary")
    addresses = [f"{site}/{name}.html" for name in names]
    for address in addresses:
        await page.goto(address)
        await page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
        assert await page.evaluate(FLAWS) == []
        paper = await page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(paper[4:].split(",")[0]) < 128) == (scheme == "dark")
    assert (asked, complaints) == (addresses, [])
    await page.close()


async def test_a_phone_with_no_script_shows_the_answer_first_and_every_link_leads_on(browser, site):
    page = await browser.new_page(viewport={"width": 360, "height": 640}, java_script_enabled=False)
    await page.goto(f"{site}/lived/index.html")
    assert "Not always." in await page.get_by_role("heading", level=1).inner_text()
    because = await page.locator(".because").bounding_box()
    assert because["y"] + because["height"] < 640
    assert await page.get_by_text("<script>alert(2)</script>").is_visible()
    links = [await link.get_attribute("href") for link in await page.get_by_role("link").all()]
    assert len(links) == 9
    for link in links:
        file, _, anchor = link.partition("#")
        await page.goto(f"{site}/lived/{file or 'index.html'}")
        assert await page.locator(f"#{anchor}" if anchor else "h1").count() == 1
    await page.close()


async def test_the_policy_would_stop_a_script_or_a_request_that_got_in(browser, site):
    page = await browser.new_page()
    await page.goto(f"{site}/lived/index.html")
    stopped = await page.evaluate(
        """() => new Promise(done => {
          const seen = [];
          document.addEventListener('securitypolicyviolation', event => {
            if (seen.push(event.effectiveDirective) === 2) done(seen.sort());
          });
          const add = (tag, how) => document.body.append(
            Object.assign(document.createElement(tag), how));
          window.ran = () => done('it ran');
          add('script', {text: 'ran()'});
          add('img', {src: '/pixel'});
        })"""
    )
    assert stopped == ["img-src", "script-src-elem"]
    await page.close()
