import json
from dataclasses import replace

import pytest

from ajar.council import seats, seed
from ajar.council.cycle.deep import deep_cycle
from ajar.doors import blocking
from ajar.engines.caller import Model
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.verify import Tampered, verify
from ajar.house.errors import AjarError
from ajar.house.privacy import forgetting
from ajar.house.privacy.redaction import Redaction
from ajar.house.prompts import text_store
from ajar.mailbox import intake
from ajar.residents import memory, room
from ajar.residents.wake import wake
from ajar.upkeep.forgetting import carry_out, identify
from simulation import stories
from simulation.gossip import MARKER, brisk
from simulation.lives import living, whole_house
from simulation.loopback_discord.guild import until
from simulation.scripted import make_nova, play, stored_prompts, write
from simulation.stories import count, forget, found_in
from tests.house.tampering import tamper
from tests.pages.houses import start


async def verified(db):
    async with db.read() as tx:
        return await verify(tx)


async def indexed(db):
    """Every word that the search indexes hold. They store words in pieces, which bytes can miss."""
    async with db.read() as tx:
        words = set()
        for index in ("texts_index", "journal_index"):
            await tx.run(f"CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, {index}, row)")
            words |= {row[0] for row in await tx.rows("SELECT term FROM temp.words")}
            await tx.run("DROP TABLE temp.words")
    return words


async def said(db, purpose):
    return [call.raw for call, _ in await stored_prompts(db) if call.purpose == purpose]


async def nothing():
    pass


async def test_a_member_leaves_every_byte_of_a_running_house_and_nobody_else_does(
    home, db, guild, gossip
):
    home.settings_file.write_text(brisk(gossip, deep=1.0) + "daily_messages = 5\n")
    guild.configure(home)
    ada, bob = guild.member("Zqadaline"), guild.member("Zqbobbin")
    hers = ["zqadaline", "zqletter", "zqsealed", "zqroom", "zqdeleted", "zqwire", str(ada.id)]
    his = ["zqbobbin", "zqhisletter", "zqhisroom"]
    gossip.idly = ["SEND room"]

    def transmissions():
        return [post for post in guild.shared.posts if post.content.startswith("**Nova")]

    def held(rows):
        return until(lambda: count(db, rows))

    with living(whole_house, home) as life:
        post, *_ = await until(transmissions)
        gossip.idly = ["OPEN journal", "OPEN culture", "SCAN history", "OPEN history"]
        guild.say(ada, "zqletter")
        guild.say(bob, "zqhisletter", guild.letters)
        guild.say(ada, "zqwire", reply_to=post)
        guild.say(ada, "zqroom", guild.shared)
        guild.say(bob, "zqhisroom", guild.shared)
        deleted = guild.say(ada, "zqdeleted", guild.shared)
        await held("journal WHERE text LIKE '%zqdeleted%'")
        guild.delete(deleted)
        await held("replies WHERE text LIKE '%zqletter%'")
        await held("replies WHERE text LIKE '%zqhisletter%'")
        await held("seeds JOIN texts ON texts.id = seeds.text WHERE texts.text LIKE '%zqwire%'")
        gossip.wants = ["SCAN mailbox"]
        await held(f"turns WHERE id > {await count(db, 'turns') + 2}")
        guild.say(ada, "zqsealed")
        await held("texts WHERE text LIKE 'From Zqadaline,%'")
        (home.folder / "house.format-1.db").write_text("zqletter")
        assert found_in(home, *hers, *his) == [*hers, *his]

        asked = await guild.command(ada, "forget")
        answer = await guild.click(ada, asked, "Erase")
        await until(lambda: "Erased: 2 letters" in answer.text)
        assert answer.private and found_in(home, *hers, *his) == his
        later = {table: await count(db, table) + 2 for table in ("turns", "wakes")}
        for table, number in later.items():
            await held(f"{table} WHERE id > {number}")
        assert not life.over, life.log
    assert found_in(home, *hers, *his) == his
    assert {word for word in await indexed(db) if word.startswith("zq")} == set(his)
    await verified(db)


async def test_the_command_asks_first_and_says_what_it_cannot_reach(home, db, nova, script, ajar):
    script.says(lambda prompt: " ".join(MARKER.findall(prompt)) or "Nothing.")
    await write(db, "Zqada", "zqsecret " * 1700)
    await play(nova, "OPEN mailbox", "PASS")
    assert "--yes" in ajar("forget", "Zqada", expect=2).stderr
    assert found_in(home, "zqsecret")
    assert "backups" in ajar("forget", "Zqada", "--yes").stdout
    assert not found_in(home, "zqada", "zqsecret")
    assert "[erased]" in ajar("why", 2).stdout
    await verified(db)


async def test_an_erasure_waits_for_the_turn_in_progress(home, db, nova, script):
    async def speak(prompt, sampling, speak=script.speak):
        await carry_out(home, db, running=True)
        return await speak(prompt, sampling)

    script.thinks("Zqada wrote.")
    script.speak = speak
    await write(db, "Zqada", "Hello.")
    async with db.write() as tx:
        await forgetting.ask(tx, "terminal:Zqada")
    await play(nova, "PASS")
    assert await said(db, "thought") == ["Zqada wrote."]
    await carry_out(home, db, running=True)
    assert await said(db, "thought") == ["[erased] wrote."]


async def test_a_refusal_or_a_fault_that_quotes_a_letter_is_erased_too(home, db, nova, script):
    await write(db, "Ada", "zqone")
    script.replies(Fault("HTTP 400: bad prompt 'zqone'"))
    await play(nova, "OPEN mailbox", "OPEN mailbox")
    script.replies("I refuse to speak of zqone.")
    await play(nova, "PASS")
    assert await count(db, "alarms WHERE message LIKE '%zqone%'")
    await forget(home, db, "terminal:Ada")
    assert not found_in(home, "zqone")
    await verified(db)


async def test_the_same_words_from_another_sender_and_in_her_seed_stay(home, db, nova, script):
    words = nova.settings.council.first_seed
    script.replies("Thank you.")
    for sender in ("Ada", "Bob"):
        await write(db, sender, words)
    await play(nova, "OPEN mailbox", "PASS")
    await forget(home, db, "terminal:Ada")
    (adas, her_prompt), (bobs, his_prompt) = (await stored_prompts(db, 2))[:2]
    assert (adas.raw, bobs.raw) == ("[erased]", "Thank you.")
    assert (her_prompt.count(words), his_prompt.count(words)) == (1, 2), "once as her seed"
    async with db.read() as tx:
        assert (await seed.current(tx, nova.settings)).text == words


async def test_nothing_left_can_confirm_a_guess_at_a_short_text(home, db, nova):
    await write(db, "Ada", "yes")
    await play(nova, "OPEN mailbox", "PASS")
    async with db.read() as tx:
        secrets = await tx.row("SELECT digest, salt FROM texts WHERE text = 'yes'")
    assert secrets["digest"] == text_store.fingerprint("yes", 1)
    await forget(home, db, "terminal:Ada")
    async with db.read() as tx:
        left = {value for row in await tx.rows("SELECT digest, salt FROM texts") for value in row}
    assert not left & set(secrets)


@pytest.mark.parametrize("name", ["you", "Nova", "a", "letter", "attention"])
async def test_taking_one_of_her_words_as_a_name_erases_only_the_envelope(
    home, db, nova, script, name
):
    thought = "Nova, you gave a letter attention."
    script.says(thought)
    await play(nova, "PASS")
    await deep_cycle(nova, nothing)
    await write(db, name, "Hello.")
    await play(nova, "SCAN mailbox", "PASS")
    assert "also a word" in await forget(home, db, f"terminal:{name}")
    assert set(await said(db, "thought")) == {thought}
    prompt = (await stored_prompts(db, 3))[0][1]
    assert '1 sealed letter from "[erased]"' in prompt and "From [erased], " in prompt


async def test_a_common_name_goes_where_it_meant_this_person(home, db, nova, script):
    earlier = ["Will it rain?", "It will.", "Will is a verb."]
    for thought in earlier:
        script.thinks(thought)
        await play(nova, "PASS")
    await write(db, "Will", "Hello.")
    script.thinks("Will wrote, and I will see about William.")
    await play(nova, "PASS")
    await forget(home, db, "terminal:Will")
    assert await said(db, "thought") == [*earlier, "[erased] wrote, and I will see about William."]


@pytest.mark.parametrize("name", ["Jo", "Ada Lovelace", '🦊"fox"', "李明", "Zoë", "ada_99", "a.*%"])
async def test_any_name_is_erased_from_her_thoughts(home, db, nova, script, name):
    await write(db, name, "Hello.")
    script.thinks(f"So {name} wrote.\n{name.split()[0].upper()}, with a joke.")
    await play(nova, "PASS", "OPEN mailbox", "PASS")
    await forget(home, db, f"terminal:{name}")
    assert set(await said(db, "thought")) == {"So [erased] wrote.\n[erased], with a joke."}
    assert await count(db, "texts WHERE text LIKE '%from \"[erased]\"'")
    await verified(db)


async def test_a_quotation_leaves_sages_journal_and_her_own_words_stay(home, db, model_server):
    own = "I think that the garden is quiet in the rain."
    quoted = "the rain is in the garden, I think"

    def step(**tools):
        calls = [{"function": {"name": n, "arguments": json.dumps(a)}} for n, a in tools.items()]
        model_server.canned.append(
            (200, json.dumps({"choices": [{"message": {"tool_calls": calls}}]}))
        )

    home.settings_file.write_text(model_server.toml())
    model_server.script.says("")
    async with stories.sage(home, db) as sage:
        step(write_journal={"text": own})
        await wake(sage, "clock")
        async with db.write() as tx:
            for key, text in enumerate([own, quoted]):
                await room.hear(tx, room.Said(str(key), "discord:7", "Ada", tx.now, text))
        step(read_room={})
        step(write_journal={"text": f"Ada said: “{quoted.upper()}”! {own}"})
        await wake(sage, "clock")
    await forget(home, db, "discord:7")
    async with db.read() as tx:
        journal = [kept.text for kept in await memory.latest(tx, "sage", 5)]
    assert journal == [f"[erased] said: “[erased]”! {own}", own]
    assert not found_in(home, quoted)


async def test_two_people_can_be_erased_from_one_text_in_turn(home, db, nova, script):
    script.thinks("Zqada and Zqbob wrote.")
    for name in ("Zqada", "Zqbob"):
        await write(db, name, "Hello.")
    await play(nova, "PASS")
    for name in ("Zqada", "Zqbob"):
        await forget(home, db, f"terminal:{name}")
        await verified(db)
    assert await said(db, "thought") == ["[erased] and [erased] wrote."]


@pytest.mark.parametrize(
    "script_",
    [
        "UPDATE texts SET text = NULL, erased = 1 WHERE text = 'Mine.'",
        "UPDATE texts SET text = 'I agree.' WHERE text = '[erased] wrote.'",
        "UPDATE texts SET text = 'I agree.' WHERE text IS NULL",
        "INSERT INTO erasures SELECT max(entry), 'text', 1, 'x' FROM erasures",
        "DELETE FROM erasures WHERE id = (SELECT min(id) FROM erasures)",
    ],
)
async def test_tampering_cannot_pass_as_an_erasure(home, db, nova, script, script_):
    await write(db, "Zqada", "Hello.")
    script.thinks("Zqada wrote.")
    await play(nova, "OPEN mailbox")
    script.thinks("Mine.")
    await play(nova, "PASS")
    await forget(home, db, "terminal:Zqada")
    await verified(db)
    tamper(home, script_)
    with pytest.raises(Tampered):
        await verified(db)


async def test_being_forgotten_lifts_no_block_and_brings_no_letter_back(home, db, nova):
    incoming = intake.Incoming(sender_id="discord:7", sender="Ada", place="dm", body="Hi", key="k")
    async with db.write() as tx:
        await intake.receive(tx, nova.settings, incoming)
        await blocking.block(tx, "discord:7", "Olive", blocked=True)
    await forget(home, db, "discord:7")
    async with db.write() as tx:
        assert await intake.is_blocked(tx, "discord:7")
        assert not (await intake.receive(tx, nova.settings, incoming)).new
    assert not await count(db, "letter_bodies")


async def test_members_cannot_keep_the_house_erasing(home, db, clock):
    for name in ("Ada", "Bob"):
        await write(db, name, "Hello.")
        async with db.write() as tx:
            await forgetting.ask(tx, f"terminal:{name}", paced=True)
        await carry_out(home, db, running=False)
    assert await count(db, "letter_bodies") == 1
    await forgetting.made_way(db)
    assert clock.ticks == 0
    clock.advance(1)
    await carry_out(home, db, running=False)
    assert await count(db, "letter_bodies") == 0


async def test_a_name_that_two_people_share_erases_neither(db, nova):
    async with db.write() as tx:
        for user in (7, 8):
            await room.hear(tx, room.Said(str(user), f"discord:{user}", "Ada", tx.now, "Hi"))
        assert await identify(tx, "7") == "discord:7"
        with pytest.raises(AjarError, match="Give an id: discord:7, discord:8"):
            await identify(tx, "Ada")
        with pytest.raises(AjarError, match="Nothing is stored"):
            await identify(tx, "Bob")
        with pytest.raises(AjarError, match=r"Did you mean Ada\?"):
            await identify(tx, "ADA")


async def test_privacy_shows_members_what_is_theirs_and_no_more(db, guild, online):
    ada, bob = guild.member("Ada"), guild.member("Bob")
    await guild.command(ada, "letter", text="zqhers")
    await guild.command(bob, "letter", text="zqhis")
    answer = await guild.command(ada, "privacy")
    assert answer.private and "zqhers" in answer.text and "zqhis" not in answer.text
    for told in ("`/why`", "backups", "paraphrases"):
        assert told in answer.text
    await guild.click(ada, await guild.command(ada, "forget"), "Cancel")
    stranger = guild.member("Sam")
    answer = await guild.click(stranger, await guild.command(stranger, "forget"), "Erase")
    assert "No letter or message of yours" in answer.text
    assert await count(db, "letter_bodies") == 2 and not await count(db, "forgettings")


ATTIC = 'models.attic.url = "http://attic.example/v1"\n'
OPENED = "your name, and a letter that she opens, go to a model"
BEHIND_LOOPBACK = "behind an address on the house's machine"


@pytest.mark.parametrize(
    ("toml", "told"),
    [
        ("", "nothing but posts to Discord"),
        (
            f"{ATTIC}seats.executive = 'attic'\n",
            f"{OPENED} on another machine. Of its pictures and voice notes, only the description",
        ),
        (
            f"{ATTIC}models.attic.sees = true\nseats.executive = 'attic'\n",
            f"{OPENED} on another machine. Its pictures go there too.",
        ),
        ('models.default.url = "http://localhost:8080/v1"\n', f"{OPENED} {BEHIND_LOOPBACK}"),
        (
            'models.default = {api = "anthropic", name = "c", url = "http://127.0.0.1:4000"}\n',
            f"{OPENED} {BEHIND_LOOPBACK}",
        ),
        (ATTIC + 'seats.executive = "attic"\n', f"{OPENED} on another machine"),
        (ATTIC + 'seats.weaver = "attic"\n', "letters stay here. What you say outside letters"),
        (
            ATTIC + 'residents.sage.model = "attic"\n',
            "letters stay here. Sage runs on a model on another machine, which gets her state",
        ),
    ],
)
async def test_privacy_says_what_leaves_the_machine_as_the_house_was_started(
    home, her_db, script, guild, online, toml, told
):
    home.settings_file.write_text(toml)
    settings = home.settings()
    nova = make_nova(her_db, home, script, settings=settings)
    models = {name: Model(name, section, script) for name, section in settings.models.items()}
    seated = {seat: models[name] for seat, name in seats.assign(settings).items()}
    await start(replace(nova, seats=seated), home)
    answer = await guild.command(guild.member("Ada"), "privacy")
    assert f"**What leaves the house:** {told}" in answer.text


def test_what_is_erased_already_is_left_alone():
    redaction = Redaction(phrases=frozenset({("erased",), ("zq",)}))
    assert redaction.apply(r"[erased] x\nzq zq.") == r"[erased] x\n[erased]."
