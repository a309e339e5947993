"""`ajar doctor` tries what the house will ask for."""

import json

import pytest

from ajar.startup.doctor import examine
from tests.senses.conftest import parsing_in_process, site  # noqa: F401
from tests.senses.world import rss

pytestmark = pytest.mark.usefixtures("parsing_in_process")


async def failures(home):
    return {one.check: one.detail for one in await examine(home) if not one.ok}


async def test_a_feed_that_is_gone_is_named(home, site):  # noqa: F811
    site.pages = {"/gone": lambda request: request.answer(404), "/here": rss("A bridge opens")}
    home.settings_file.write_text(f"senses.headlines = {[site.url('/here'), site.url('/gone')]}")
    ((name, detail),) = (await failures(home)).items()
    assert name == "headlines 2" and "404" in detail


@pytest.mark.parametrize(
    ("listing", "passes"),
    [
        ({"data": [{"id": "qwen3:latest"}]}, True),
        ({"data": [{"id": "qwen2"}, {"id": "gemma"}]}, False),
        ({"data": [{"id": "gemma"}], "has_more": True}, True),
        ("anything else", True),
    ],
)
async def test_a_model_that_its_server_does_not_list_is_named(home, site, listing, passes):  # noqa: F811
    site.pages = {"/v1/models": json.dumps(listing).encode()}
    home.settings_file.write_text(f'models.default = {{url = "{site.url("/v1")}", name = "qwen3"}}')
    failed = await failures(home)
    assert not failed if passes else "such as qwen2, gemma" in failed["model default"]
