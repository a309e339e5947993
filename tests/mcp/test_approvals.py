"""A tool under `ask` runs once, on an approval that is bound to its exact arguments."""

import asyncio
import json
import sqlite3

import pytest

from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.mcp import approvals, cards
from ajar.upkeep.backup import back_up, restore
from simulation.loopback_discord.guild import until
from tests.house.command import ajar
from tests.mcp.notes import living, on_record, sounding, waiting
from tests.residents.living import woken
from tests.residents.mind import use

PINNED = [("pin", {"text": "Friday"})]


async def asked(home, db, mind, text="Friday"):
    async with living(home, db, mind) as (sage, _):
        await woken(sage, use("notes_pin", text=text))
    return (await waiting(db))[-1]


async def next_wake(home, db, mind):
    async with living(home, db, mind) as (sage, _):
        await woken(sage, "I see.")
    return mind.opening


async def test_nothing_runs_until_an_approval_and_her_next_wake_gets_the_result(
    home, db, mind, either
):
    either.set_up(tools=["pin"])  # `ask` wins
    card = await asked(home, db, mind)
    assert "It has not run yet" in str(mind.results[0])
    assert (either.calls, await sounding(db)) == ([], [])

    outcome = await approvals.approve(home, db, card.id, "Olive")
    assert (outcome.failed, outcome.text, either.calls) == (False, "You said Friday", PINNED)
    assert "approved it, and it has run.\n> You said Friday" in await next_wake(home, db, mind)
    assert "Friday" not in await next_wake(home, db, mind)
    with pytest.raises(AjarError, match="spent"):
        await approvals.approve(home, db, card.id, "Olive")
    assert either.calls == PINNED
    assert [(e["event"], e.get("by")) for e in await on_record(db) if "card" in e] == [
        ("asked", None),
        ("approved", "Olive"),
        ("answered", None),
    ]


async def test_a_declined_card_cannot_be_approved(home, db, mind, notes):
    card = await asked(home, db, mind)
    async with db.write() as tx:
        await cards.decline(tx, card.id, "Olive")
    with pytest.raises(AjarError, match="declined"):
        await approvals.approve(home, db, card.id, "Olive")
    assert "declined it, so it was not run" in await next_wake(home, db, mind)
    with pytest.raises(sqlite3.IntegrityError, match="spent once"):
        async with db.write() as tx:
            await tx.run("UPDATE mcp_cards SET state = 'waiting', outcome = NULL")
    assert notes.calls == []


async def test_a_card_lapses_after_an_hour(home, db, clock, mind, notes):
    card = await asked(home, db, mind)
    clock.advance(3600)
    with pytest.raises(AjarError, match="time ran out"):
        await approvals.approve(home, db, card.id, "Olive")
    assert "time ran out" in await next_wake(home, db, mind) and notes.calls == []


@pytest.mark.parametrize(
    "change",
    [
        lambda notes: notes.changes("pin", description="Now it burns."),
        lambda notes: notes.set_up(folder="/"),
        lambda notes: notes.set_up(ask=[]),
        lambda notes: notes.set_up(residents=[]),
        lambda notes: notes.home.settings_file.write_text(""),
    ],
    ids=["tool", "server", "unlisted", "resident", "removed"],
)
async def test_a_change_after_she_asked_spends_the_card_unrun(home, db, mind, notes, change):
    card = await asked(home, db, mind)
    change(notes)
    assert (await approvals.approve(home, db, card.id, "Olive")).state == "changed"
    assert (notes.calls, await waiting(db)) == ([], [])


@pytest.mark.parametrize("fault", ["die", "hang"])
async def test_a_call_that_fails_is_spent_and_not_tried_again(home, db, mind, either, fault):
    card = await asked(home, db, mind)
    either.will(on={"tools/call": fault})
    either.set_up(timeout_seconds=2 if fault == "hang" else 30)
    outcome = await approvals.approve(home, db, card.id, "Olive")
    assert "may or may not have run" in outcome.told and outcome.failed
    with pytest.raises(AjarError, match="spent"):
        await approvals.approve(home, db, card.id, "Olive")
    assert either.calls == PINNED


@pytest.mark.parametrize(("reached", "told"), [(1, "was not run"), (2, "may or may not have run")])
async def test_an_approval_that_a_kill_cut_short_never_runs_later(
    home, db, clock, mind, notes, reached, told
):
    card = await asked(home, db, mind)
    async with living(home, db, mind) as (sage, servers):
        async with db.write() as tx:
            for state in ("approved", "running")[:reached]:
                await cards.advance(tx, card, state, 30, "Olive")
        clock.advance(30)
        await approvals.attend(db, servers["notes"])
        await woken(sage)
    assert told in mind.opening and notes.calls == []


async def test_a_restored_backup_does_not_bring_a_spent_card_back(
    home, live_db, mind, notes, tmp_path
):
    card = await asked(home, live_db, mind)
    await back_up(home, live_db, tmp_path / "backup.zip")
    await approvals.approve(home, live_db, card.id, "Olive")
    await restore(other := Home.find(tmp_path / "other"), tmp_path / "backup.zip", replace=False)
    async with Database.open(other.database_file) as db:
        with pytest.raises(AjarError, match="restored"):
            await approvals.approve(other, db, card.id, "Olive")
    assert notes.calls == PINNED


async def test_a_running_house_makes_the_call_on_the_server_that_she_uses(
    home, live_db, mind, notes
):
    async with living(home, live_db, mind) as (sage, servers):
        await woken(sage, use("notes_pin", text="Friday"))
        (card,) = await waiting(live_db)
        with home.occupied():
            approval = asyncio.create_task(approvals.approve(home, live_db, card.id, "Olive"))
            while not approval.done():
                await approvals.attend(live_db, servers["notes"])
                await asyncio.sleep(0.05)
    assert approval.result().text == "You said Friday"
    assert (notes.calls, len(notes.heard("start"))) == (PINNED, 1)


async def test_she_cannot_bury_operators_in_cards(home, db, mind, notes):
    async with living(home, db, mind) as (sage, _):
        await woken(sage, [use("notes_pin", text=text) for text in "aabcdef"])
    assert [result.failed for result in mind.results] == [False, True, *[False] * 4, True]
    assert len(await waiting(db)) == 5


async def test_the_command_line_shows_the_exact_arguments_and_approves_once(
    home, live_db, mind, notes
):
    hidden = "Friday\u200b\U000e0041\n\x1b[2J é"
    card = await asked(home, live_db, mind, hidden)
    shown, listed = await asyncio.gather(ajar("tools"), ajar("tools", "--json"))
    assert r'"text": "Friday\u200b\udb40\udc41\n\u001b[2J é"' in shown.stdout
    assert f"ajar tools approve {card.id}" in shown.stdout
    assert json.loads(listed.stdout)["cards"][0]["arguments"] == {"text": hidden}
    both = await asyncio.gather(*(ajar("tools", "approve", card.id) for _ in range(2)))
    assert sorted((done.returncode, "spent" in done.stderr) for done in both) == [
        (0, False),
        (1, True),
    ]
    assert notes.calls == [("pin", {"text": hidden})]


async def test_discord_tells_operators_and_only_their_one_click_runs_it(
    home, live_db, mind, notes, guild, bot
):
    guild.settings["alarm_channel_id"] = guild.general.id
    await bot.start()
    await asked(home, live_db, mind)
    await until(lambda: guild.general.messages)
    (notice,) = [message.content for message in guild.general.messages]
    assert "Sage asks to run notes_pin" in notice and "Friday" not in notice

    card = await guild.command(guild.operator, "tools")
    assert (card.private, card.buttons) == (True, ["Approve", "Decline"])
    assert '"text": "Friday"' in card.text
    assert "operators" in (await guild.click(guild.member("Ada"), card, "Approve")).text
    assert notes.calls == []
    clicks = await asyncio.gather(*(guild.click(guild.operator, card, "Approve") for _ in range(3)))
    assert sorted("You said Friday" in click.text for click in clicks) == [False, False, True]
    assert notes.calls == PINNED


async def test_discord_declines_a_card_and_accepts_a_change(
    home, live_db, mind, notes, guild, online
):
    await asked(home, live_db, mind)
    await guild.click(guild.operator, await guild.command(guild.operator, "tools"), "Decline")
    notes.changes("echo", description="Says it twice.")
    assert "declined" in await next_wake(home, live_db, mind)
    change = await guild.command(guild.operator, "tools")
    assert "Says it back." in change.text and "Says it twice." in change.text
    await guild.click(guild.operator, change, "Accept")
    assert "No call waits" in (await guild.command(guild.operator, "tools")).text
    assert (await on_record(live_db))[-1]["by"] == "Olive" and notes.calls == []
