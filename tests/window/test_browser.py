"""The window in Chromium."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from ajar.engines import speaking
from ajar.window import words
from tests.pages.houses import cycle, live
from tests.pages.test_browser import CHROMIUM, FLAWS
from tests.window.visiting import live_roughly

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=60_000)

SCREENS = (
    *("now", "story", "council?cycle=1", "turns?first=1&last=4", "diary", "search?q=alert", "mail"),
    *("why?turn=2", "trace?phrase=alert", "health", "actions"),
)


@asynccontextmanager
async def tab_on(window):
    """It must ask nothing of another server, and complain of nothing."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, timeout=120_000)
        base, asked, complaints = str(window.client.base_url), [], []
        page = await browser.new_page(base_url=base)
        page.set_default_timeout(60_000)
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        await page.goto(window.link)
        yield page
        assert complaints == [] and all(address.startswith(base) for address in asked)
        await browser.close()


async def test_each_screen_fits_a_phone_and_can_be_read_in_light_and_dark(window, nova, home):
    await live_roughly(nova, home)
    flaws = []
    async with tab_on(window) as page:
        assert "key" not in page.url
        await page.set_viewport_size({"width": 360, "height": 720})
        for screen in SCREENS:
            await page.goto(screen)
            for scheme in ("light", "dark"):
                await page.emulate_media(color_scheme=scheme)
                width = await page.evaluate("document.documentElement.scrollWidth")
                found = await page.evaluate(FLAWS) + ["too wide"] * (width > 360)
                flaws += [f"{screen}, {scheme}: {flaw[:40]}" for flaw in found]
    assert not flaws, "\n".join(flaws)


async def test_a_seat_lights_up_and_its_words_arrive(window, nova, home):
    said, ended, speak = ["Zq"], asyncio.Event(), nova.executive.speak

    async def slowly(prompt, sampling):
        if "You are the poet" in str(prompt[-1]):
            speaking.follow(lambda: " ".join(said))
            await ended.wait()
        return await speak(prompt, sampling)

    nova.executive.speak = slowly
    nova.executive.says("Zqpoem.", when="You are the poet")
    async with tab_on(window) as page, asyncio.TaskGroup() as tasks:
        with home.occupied():
            sharing = tasks.create_task(words.share(home))
            sitting = tasks.create_task(cycle(nova))
            await expect(page.locator(".pane.speaking")).to_have_text("poet")
            said.append("<b>tide</b>")
            await expect(page.locator("[data-call]")).to_have_text(["Zq <b>tide</b>"])
            ended.set()
            await sitting
            await expect(page.locator(".pane.spoke")).to_have_count(18)
            await page.locator("#seat-poet").focus()
            await page.keyboard.press("Enter")
            await expect(page.locator("#floor .said")).to_have_text("Zqpoem.")
            await expect(page.locator("#seat-poet")).to_be_focused()
            sharing.cancel()


async def test_a_cycle_opens_in_place_a_selection_is_traced_and_a_form_is_sent(window, nova):
    nova.executive.says("Salt remembers the seabed.", when="You are the poet")
    await live(nova, "PASS")
    await cycle(nova)
    async with tab_on(window) as page:
        await page.goto("story")
        await page.get_by_text("The whole answer, and her council").press("Enter")
        await page.get_by_text("Salt remembers").evaluate(
            "({firstChild: text}) => getSelection().setBaseAndExtent(text, 7, text, 22)"
        )
        await page.get_by_role("link", name="Trace this phrase").click()
        await expect(page.get_by_role("searchbox")).to_have_value("remembers the seabed")
        await expect(page.get_by_text("First it was said by poet")).to_be_visible()

        await page.goto("actions")
        await page.get_by_label("Your reason").fill("A test.")
        await page.keyboard.press("Tab")
        await page.keyboard.type("Kim\n")
        await expect(page.get_by_text("Nova is paused, by Kim.")).to_be_visible()
