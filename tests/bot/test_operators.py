"""The operators' slash commands."""

import asyncio
import re

import pytest
from discord import ui

from ajar.bot.commands.common import Buttons, OperatorButtons
from ajar.bot.incoming.handling import REFUSED
from ajar.council.oversight import force, quotes
from ajar.house.audit import alarms, calls, record
from ajar.house.audit.record import Kind
from ajar.house.prompts.prompt import Block, user
from ajar.house.prompts.write_paths import WritePath
from simulation.loopback_discord.guild import until
from simulation.loopback_discord.things import PERMISSIONS
from simulation.scripted import play, stored_prompts

FOR_MEMBERS = {"help", "nova", "letter", "letters", "sage", "privacy", "forget"}
REFUSAL = "Only this house's operators may do that."
LINE = "A door is a wall that can change its mind."


@pytest.fixture
def run(guild, online):
    async def run(name, **options):
        answer = await guild.command(guild.operator, name, **options)
        assert answer.private and not any(message.pings for message in answer.messages)
        return answer

    return run


@pytest.fixture
def entries(db):
    async def entries(kind=None):
        async with db.read() as tx:
            return await record.entries(tx, kind=kind)

    return entries


def operator_commands(guild):
    """Each one that is registered, with a value for each option that it needs."""
    for name, command in guild.commands.items():
        if name.split()[0] not in FOR_MEMBERS:
            needed = [option for option in command["options"] if option.get("required")]
            yield name, {option["name"]: some_value(guild, option) for option in needed}


def some_value(guild, option):
    if option.get("choices"):
        return option["choices"][0]["value"]
    return {3: "words", 4: 1, 5: True, 6: guild.owner}[option["type"]]


async def test_every_operator_command_refuses_a_member_privately(guild, online, ada, entries):
    commands = dict(operator_commands(guild))
    assert {name.split()[0] for name in commands} >= {
        *("audit", "why", "status", "paths", "trace", "force", "quote", "reach"),
        *("block", "pause", "resume"),
    }
    for name, options in commands.items():
        for place in (guild.general, guild.dm(ada)):
            answer = await guild.command(ada, name, place, **options)
            assert (name, answer.text, answer.private) == (name, REFUSAL, True)
    assert await entries() == []


async def test_only_the_members_commands_are_offered_to_members(guild, online):
    needs = {one["name"]: one["default_member_permissions"] for one in guild.registered}
    assert {name for name, permission in needs.items() if permission is None} == FOR_MEMBERS
    assert {needs[name] for name in needs.keys() - FOR_MEMBERS} == {PERMISSIONS["administrator"]}


async def test_autocomplete_offers_a_member_nothing(guild, online, ada, nova):
    await play(nova, "PASS")
    completed = [
        (name, option["name"])
        for name, _ in operator_commands(guild)
        for option in guild.commands[name]["options"]
        if option.get("autocomplete")
    ]
    assert len(completed) >= 4
    for name, option in completed:
        assert (name, await guild.complete(ada, name, **{option: ""})) == (name, [])


async def test_every_button_outside_the_members_commands_checks_its_caller(online):
    def descendants(kind):
        return [found for child in kind.__subclasses__() for found in (child, *descendants(child))]

    ours = [view for view in descendants(ui.View) if view.__module__.startswith("ajar.bot.")]
    unchecked = [view for view in ours if not issubclass(view, OperatorButtons)]
    assert {view.__module__ for view in unchecked if view is not Buttons} <= {
        "ajar.bot.commands.privacy"
    }
    checks = {view.interaction_check for view in ours if view not in unchecked}
    assert checks == {OperatorButtons.interaction_check}


async def test_every_operator_command_is_acknowledged_while_the_database_is_busy(
    guild, bot, her_db, settled
):
    await bot.start()
    await settled()
    async with her_db.write():
        asked = [
            asyncio.create_task(guild.command(guild.operator, name, **options))
            for name, options in operator_commands(guild)
        ]
        await until(lambda: sum(bool(a.callback) for a in guild.answers.values()) == len(asked))
    assert all(answer.private for answer in await asyncio.gather(*asked))


async def test_who_is_an_operator(guild, bot):
    async def admitted():
        await bot.start()
        answers = {person.name: await guild.command(person, "status") for person in people}
        await bot.stop()
        return [name for name, answer in answers.items() if answer.text != REFUSAL]

    people = [guild.owner, guild.operator, guild.member("Admin", administrator=True)]
    assert await admitted() == ["Owen", "Olive"]
    del guild.settings["operator_role_id"]
    assert await admitted() == ["Owen", "Admin"]


async def test_audit_pages_reach_every_entry_within_discords_limits(guild, ada, db, run):
    async def note(count):
        async with db.write() as tx:
            for _ in range(count):
                body = {f"key{n}": "😀_" * 200 for n in range(9)}
                await record.append(tx, Kind.FORCE, "😀*" * 80, {}, body=body)

    def numbers():
        return [int(f["name"].split(":")[0]) for f in page.messages[0].embeds[0]["fields"]]

    await note(25)
    page = await run("audit")
    assert (numbers(), page.buttons) == ([*range(25, 15, -1)], ["Older"])
    await note(1)
    await guild.click(guild.operator, page, "Older")
    assert (numbers(), page.buttons) == ([*range(15, 5, -1)], ["Newer", "Older"])
    for button in page.buttons:
        refused = await guild.click(ada, page, button)
        assert (refused.text, refused.private, numbers()[0]) == (REFUSAL, True, 15)
    await guild.click(guild.operator, page, "Older")
    assert (numbers(), page.buttons) == ([5, 4, 3, 2, 1], ["Newer"])
    await guild.click(guild.operator, page, "Newer")
    assert numbers()[0] == 15


async def test_audit_filters_by_kind_and_turn(guild, nova, run):
    await play(nova, "PASS", "PASS")
    looks = (await run("audit", kind="second_look")).text
    assert re.findall(r"\d+: (\S+), turn (\d)", looks) == [(r"second\_look", n) for n in "21"]
    assert set(re.findall(r"turn (\d)", (await run("audit", turn=1)).text)) == {"1"}
    assert await guild.complete(guild.operator, "audit", kind="sec") == ["second_look"]


async def test_why_gives_the_exact_prompts_the_raw_output_and_the_second_look(
    guild, nova, script, db, run
):
    script.thinks("I would rather *wait*.")
    turn = await play(nova, "MUTE history", "PASS")
    (message,) = (await run("why", number=turn)).messages
    (file,) = message.files.values()
    assert "verdict=" in message.embeds[0]["description"]
    for line in ("I would rather *wait*.", *script.prompts[-1].splitlines()):
        assert line in file.data.decode()
    assert await guild.complete(guild.operator, "why", number="") == [2, 1]
    assert await guild.complete(guild.operator, "why", number="hist") == [1]


async def test_why_does_not_call_a_running_call_a_fault(db, run):
    prompt = (user(Block(WritePath.FRAME, "house", "Well?")),)
    async with db.write() as tx:
        await calls.begin(
            tx, calls.Question(calls.Occasion("wake", 1), "Sage", "step", prompt), "m"
        )
    (message,) = (await run("why", number=1, of="wake")).messages
    assert message.embeds[0]["description"] == "Sage, step: no answer yet"


async def test_status_counts_only_novas_refusals(db, run):
    async with db.write() as tx:
        for actor, during in (("Nova", "turn"), ("Nova", "cycle"), ("Sage", "wake")):
            await record.append(tx, Kind.REFUSAL, actor, {during: 1})
    assert "Refusals: 2" in (await run("status")).text


async def test_status_shows_her_seed_the_mail_and_alarms(guild, ada, db, settled, run):
    guild.say(ada, "Quinces")
    async with db.write() as tx:
        await alarms.sound(tx, "attic", "The attic is down.")
    await settled()
    text = (await run("status")).text
    assert all(part in text for part in ("Seed: What is", "1 waiting", "Alarm: The attic is down."))


async def test_paths_lists_every_write_path(run):
    text = (await run("paths")).text.replace("\\", "")
    assert [path for path in WritePath if f"**{path.label}:** {path.carries}" not in text] == []


async def test_a_forced_seed_is_signed_reaches_her_and_can_be_traced(nova, db, entries, run):
    await run("force", seed="Why do quinces ripen, @everyone?", why="A test of force")
    (entry,) = await entries(Kind.FORCE)
    assert (entry.actor, entry.body["why"]) == ("Olive", "A test of force")
    turn = await play(nova, "PASS")
    assert "quinces ripen" in (await stored_prompts(db, turn))[0][1]
    assert "came from operator Olive" in (await run("trace", phrase="Quinces ripen")).text


async def test_a_pause_is_force_and_mail_is_stored_meanwhile(guild, ada, db, sealed, entries, run):
    await run("pause", why="Moving house")
    assert "already paused, by Olive" in (await run("pause", why="Again")).text
    guild.say(ada, "Meanwhile")
    assert await sealed() == ["Meanwhile"]
    await run("resume")
    async with db.read() as tx:
        assert await force.paused_by(tx) is None
    assert [entry.facts["act"] for entry in await entries(Kind.FORCE)] == ["pause"]


async def test_a_block_refuses_new_letters_and_only_force_takes_the_waiting_ones(
    guild, ada, sealed, entries, run
):
    before = guild.say(ada, "Before")
    await sealed()
    await run("block", member=ada)
    guild.edit(before, "During")
    refused = guild.say(ada, "During")
    assert "blocked" in (await guild.command(ada, "letter", text="During")).text
    assert (await sealed(), refused.reactions) == (["Before"], [REFUSED])
    assert await entries(Kind.FORCE) == []

    assert "1 waiting letter" in (await run("block", member=ada, withdraw=True, why="Spam")).text
    assert [entry.facts["act"] for entry in await entries(Kind.FORCE)] == ["withdrawn_mail"]
    await run("block", member=ada, lift=True)
    guild.say(ada, "After")
    assert await sealed() == ["After"]


async def test_a_block_is_recorded_with_no_name_in_the_chain_and_is_listed(
    guild, ada, sealed, entries, run
):
    guild.say(ada, "Hello")
    await sealed()
    await run("block", member=ada)
    assert re.fullmatch(rf"- {ada.mention} Ada, blocked on \S+ by Olive", (await run("block")).text)
    await run("block", member=ada, lift=True)
    assert (await run("block")).text == "Nobody is blocked."
    assert [(e.actor, e.facts) for e in await entries(Kind.BLOCK)] == [
        *(("Olive", {"event": "lifted"}), ("Olive", {"event": "blocked"}))
    ]


async def test_a_conditional_yes_is_public_only_after_a_decision(guild, nova, script, db, run):
    async def public():
        async with db.read() as tx:
            return [line.public for line in await quotes.listed(tx)]

    script.thinks(LINE)
    await play(nova, "PASS")
    await run("quote ask", line=LINE)
    assert "none yet" in (await run("quote list")).text
    assert "has not said yes" in (await run("quote decide", line=1, decision="publish")).text

    script.says("Yes, if you name me.", when="You once said this line")
    await play(nova, "OPEN mailbox", "conditional")
    assert "Yes, if you name me." in (await run("quote list")).text
    assert await guild.complete(guild.operator, "quote decide", line="door") == [1]
    assert await public() == [False]
    await run("quote decide", line=1, decision="publish")
    assert await public() == [True]


async def test_bad_input_gets_a_clear_answer_and_changes_nothing(ada, column, entries, run):
    for name, options, cause in [
        ("why", {"number": 7}, "There is no turn 7"),
        ("why", {"number": -1, "of": "cycle"}, "There is no cycle -1"),
        ("trace", {"phrase": " "}, "Give a phrase"),
        ("trace", {"phrase": 'a" OR NEAR(* -'}, "in no prompt"),
        ("audit", {"kind": "@everyone"}, "no such kind"),
        ("audit", {"turn": 7}, "no such entry"),
        ("force", {"seed": "Why?", "why": " "}, "needs a reason"),
        ("force", {"seed": "x" * 6000, "why": "Long"}, "2,000 characters"),
        ("resume", {}, "not paused"),
        ("block", {"member": ada, "withdraw": True}, "needs a reason"),
        ("block", {"member": ada, "withdraw": True, "lift": True}, "not both"),
        ("quote ask", {"line": "She never said this."}, "not on record as her words"),
        ("quote list", {}, "has not been asked"),
    ]:
        assert cause in (await run(name, **options)).text
    assert (await entries(), await column("SELECT id FROM senders")) == ([], [])
