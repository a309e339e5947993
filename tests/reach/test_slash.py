"""`/reach`, through the loopback Discord to the loopback cloud."""

import asyncio

import pytest

from ajar.house.audit import record
from simulation.loopback_discord.guild import until
from tests.reach.cloud import answer, plant

SUPPRESS_EMBEDS = 1 << 2


@pytest.fixture
async def preview(guild, cloud, bot):
    await bot.start()

    async def preview(**options):
        options = {"model": "openai", "query": "What is a needle?"} | options
        return await guild.command(guild.operator, "reach", **options)

    return preview


@pytest.mark.parametrize("model", ["openai", "anthropic"])
async def test_a_private_card_sends_nothing_until_it_is_approved(
    guild, root, cloud, preview, model
):
    plant(root, {"a.md": "a needle"})
    card = await preview(model=model, evidence=True, search="needle")
    assert (card.private, card.buttons, cloud.requests) == (True, ["Approve", "Cancel"], [])
    for part in ("What is a needle?", cloud.url, "1 search, 1 generation, 0 fallbacks", "shell"):
        assert part in card.messages[0].embeds[0]["description"]
    draft = await guild.click(guild.operator, card, "Approve")
    assert (draft.private, len(cloud.requests)) == (True, 1)
    for part in ("Draft by far-1", "The answer.", "a.md", "1,000 tokens in, 200 out, $0.0060"):
        assert part in draft.text


async def test_a_double_click_causes_one_request(guild, cloud, preview):
    card = await preview()
    clicks = await asyncio.gather(*(guild.click(guild.operator, card, "Approve") for _ in range(3)))
    assert sorted("already used" in click.text for click in clicks) == [False, True, True]
    assert len(cloud.requests) == 1


async def test_cancel_spends_the_card_and_takes_its_buttons_away(guild, db, cloud, preview):
    card = await preview()
    await guild.click(guild.operator, card, "Cancel")
    assert (card.text, card.buttons, cloud.requests) == ("Cancelled. Nothing was sent.", [], [])
    async with db.read() as tx:
        (entry,) = await record.entries(tx, kind=record.Kind.REACH)
    assert (entry.facts["outcome"], entry.body["by"]) == ("cancelled", "Olive")


@pytest.mark.parametrize("button", ["Approve", "Cancel"])
async def test_another_persons_click_does_nothing(guild, cloud, preview, button):
    card = await preview()
    for person, cause in ((guild.member("Ada"), "operators"), (guild.owner, "someone else's")):
        refused = await guild.click(person, card, button)
        assert refused.private and cause in refused.text
    assert cloud.requests == []
    assert "The answer." in (await guild.click(guild.operator, card, "Approve")).text


async def test_a_lost_role_or_a_late_click_sends_nothing(guild, bot, cloud, preview):
    card = await preview()
    roles, guild.operator.roles = guild.operator.roles, []
    assert "operators" in (await guild.click(guild.operator, card, "Approve")).text
    guild.operator.roles, bot.clock.skipped = roles, 301
    assert "expired" in (await guild.click(guild.operator, card, "Approve")).text
    assert cloud.requests == []


async def test_a_long_draft_arrives_whole_and_pings_and_previews_nothing(guild, cloud, preview):
    words = f"@everyone {guild.owner.mention} https://example.org/?leak " * 100
    cloud.body = answer("openai", words)
    draft = await guild.click(guild.operator, await preview(), "Approve")
    said = [message for message in draft.messages if message.content]
    assert draft.private and draft.text.count("@everyone") == 100 and len(said) > 2
    assert all(message.flags & SUPPRESS_EMBEDS and not message.pings for message in said)


async def test_a_card_too_long_for_an_embed_can_still_be_read_whole(preview):
    question = "*" * 2000
    card = await preview(query=question, evidence=True)
    assert card.private and card.text.count(question) == 2


async def test_a_failure_is_told_privately_and_spends_the_card(guild, cloud, preview):
    cloud.status, cloud.body = 500, "@everyone"
    card = await preview()
    failed = await guild.click(guild.operator, card, "Approve")
    assert failed.private and "answered HTTP 500" in failed.text and not failed.messages[0].pings
    assert "already used" in (await guild.click(guild.operator, card, "Approve")).text
    assert len(cloud.requests) == 1


async def test_a_bad_request_gets_its_cause_and_no_card(preview):
    for options, cause in (({"model": "x"}, "Reach can ask"), ({"query": " "}, "is empty")):
        refused = await preview(**options)
        assert (refused.private, cause in refused.text, refused.buttons) == (True, True, [])


async def test_a_stop_in_mid_call_leaves_the_card_spent(guild, bot, db, cloud, preview):
    cloud.may_answer.clear()
    click = asyncio.create_task(guild.click(guild.operator, await preview(), "Approve"))
    await until(cloud.asked.is_set)
    await bot.stop()
    click.cancel()
    async with db.read() as tx:
        entries = await record.entries(tx, kind=record.Kind.REACH)
    assert [entry.facts["outcome"] for entry in entries] == ["interrupted", "sending", "approved"]


async def test_only_an_operator_is_offered_the_models(guild, preview):
    assert await guild.complete(guild.operator, "reach", model="OPEN") == ["openai"]
    assert await guild.complete(guild.member("Ada"), "reach", model="") == []


async def test_the_models_offered_are_those_that_a_preview_would_take(home, guild, preview):
    home.settings_file.write_text('[models.attic]\nurl = "http://127.0.0.1:1/v1"')
    assert await guild.complete(guild.operator, "reach", model="") == ["attic"]
    home.settings_file.write_text("[models")
    assert await guild.complete(guild.operator, "reach", model="") == []
