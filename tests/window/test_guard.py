"""Who gets an answer from the window."""

import httpx
import pytest

from ajar.council.oversight import force
from ajar.window.key import FILE, Key
from ajar.window.server import FILES, SCREENS
from tests.window.visiting import window_on

PAUSE = {"act": "pause", "by": "Kim", "why": "A test."}


async def test_nothing_is_shown_or_done_without_the_key(window, home, db):
    base, wrong = window.client.base_url, {"Cookie": "ajar-window=" + "0" * 32}
    async with httpx.AsyncClient(base_url=base) as stranger:
        answers = [await stranger.get(one) for one in ("", "pulse", *SCREENS, *FILES)]
        answers += [await stranger.get(one) for one in ("?key=", "?key=é", base.join("/"))]
        answers.append(await stranger.get("now", headers=wrong))
        own = {"Origin": f"http://127.0.0.1:{base.port}"}
        answers.append(await stranger.post("actions", data=PAUSE, headers=own))
    assert {(answer.status_code, answer.text) for answer in answers} == {
        (403, "The window needs its key. Open the link that `ajar window` prints.")
    }
    async with db.read() as tx:
        assert await force.paused_by(tx) is None


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("Attic.Test", 200), ("localhost.test", 403), ("127.0.0.1.test:9", 403)],
)
async def test_it_answers_only_to_loopback_names_and_those_that_are_set(home, host, status):
    home.settings_file.write_text('[window]\nhosts = ["ATTIC.test"]\n')
    async with window_on(home) as window:
        assert (await window.client.get(window.link, headers={"Host": host})).status_code == status


async def test_another_page_cannot_use_the_operators_cookie(window, db):
    for origin in ("http://127.0.0.1:9", "null"):
        assert (await window.client.get("pulse", headers={"Origin": origin})).status_code == 403
    for headers in ({}, {"Origin": "http://127.0.0.1:9"}, {"Origin": "null"}):
        assert (await window.client.post("actions", data=PAUSE, headers=headers)).status_code == 403
    async with db.read() as tx:
        assert await force.paused_by(tx) is None


async def test_the_cookie_goes_to_no_other_server_on_this_machine(window):
    elsewhere = window.client.build_request("GET", "http://127.0.0.1:9/")
    assert "cookie" in window.client.build_request("GET", "now").headers
    assert "cookie" not in elsewhere.headers


def test_the_key_lasts_is_its_owners_alone_and_is_replaced_once_emptied(home):
    key, file = Key.of(home), home.folder / FILE
    assert Key.of(home) == key and file.stat().st_mode & 0o077 == 0
    file.write_text("")
    assert Key.of(home) != key and len(Key.of(home).secret) == 32
