from dataclasses import dataclass

import pytest

from ajar.council.oversight import force
from ajar.council.seats import SEATS
from ajar.house.audit import calls
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import Fault, Refused, Spoke
from ajar.house.channel import Item, Ready
from ajar.house.prompts.prompt import Block, system, user
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings.learner import FEWEST_ROWS
from ajar.learner import corpus
from ajar.learner.corpus import LeftOut, gather
from ajar.learner.repetition import repetition
from simulation.scripted import make_nova, play, stored_prompts, write
from tests.learner.houses import cycles, musing


@dataclass
class Shelf:
    name: str
    item: Item
    about = "a shelf"

    async def read(self):
        return Ready(
            self.item.source + " wrote" if self.item.from_member else self.item.text, [self.item]
        )


async def say(db, outcome, seat="poet", purpose="voice", during="cycle", **detail):
    role = Block(WritePath.ROLE, "template", "You are a seat.")
    question = Question(Occasion(during, 1), seat, purpose, (system(role), user(role)))
    db.clock.advance(60)
    async with db.write() as tx:
        call = await calls.begin(tx, question, "default")
        outcome = Spoke(outcome) if isinstance(outcome, str) else outcome
        await calls.end(tx, call, seat, outcome, detail=detail)


async def words_in(db, most_rows=100):
    hers = await gather(db, SEATS, most_rows)
    return [row.words for row in hers.rows], hers.left_out


async def test_a_busy_house_has_enough_to_bake_and_none_of_it_is_anothers(her_db, home, script):
    journal = Shelf("journal", Item("SAGEJOURNAL is what I saw", "Sage"))
    room = Shelf("room", Item("ROOMMESSAGE, said Ada", "a member", from_member=True))
    nova = make_nova(her_db, home, script, journal, room)
    script.says(musing())
    script.says("They said ROOMECHO, did they not?", when="ROOMMESSAGE")
    script.says(Fault("Traceback (most recent call last): TRACEBACK"), when="You are the jester")
    script.replies("Dear Ada, HERREPLY.")
    await say(her_db, "SAGEWAKE, I think", seat="sage", purpose="step", during="wake")

    await write(her_db, "Ada", "Here is my LETTERBODY.")
    await play(nova, "OPEN mailbox", "OPEN room", "PASS")
    await cycles(nova, 1)  # hears the room, and writes its next seed with that in view
    await play(nova, "OPEN journal", "PASS")
    await cycles(nova, 1)
    async with her_db.write() as tx:
        await force.replace_seed(tx, "What is FORCEDSEED?", force.Signature("Ann", "a test"))
    await cycles(nova, 1)

    hers = await gather(her_db, SEATS, 1000)
    stored = repr(await stored_prompts(her_db))
    for marker in [
        "LETTERBODY",
        "HERREPLY",
        "SAGEWAKE",
        "SAGEJOURNAL",
        "ROOMMESSAGE",
        "ROOMECHO",
        "TRACEBACK",
        "FORCEDSEED",
    ]:
        assert marker in stored
        assert marker not in repr(hers)
    assert len(hers.rows) >= FEWEST_ROWS
    assert hers.left_out[LeftOut.NOT_HERS] == 1
    assert hers.left_out[LeftOut.FAULT] == 2
    # The reply, the turn that opened the room with its dial, 12 voices, the answer and the seed.
    assert hers.left_out[LeftOut.HEARD_MEMBER] == 1 + 2 + 12 + 2
    assert len(hers.rows) + sum(hers.left_out.values()) == len(await stored_prompts(her_db))


async def test_a_row_is_cued_by_her_role_and_her_own_seed(nova, script):
    script.says(musing())
    script.says("Where does the heron sleep?", when="Now write the next seed")
    await cycles(nova, 2)
    poets = [row for row in (await gather(nova.db, SEATS, 100)).rows if "the poet" in row.ask]
    assert poets[0].opening == nova.templates("council")
    assert nova.settings.council.first_seed in poets[0].ask
    assert "Where does the heron sleep?" in poets[1].ask


async def test_who_spoke_is_read_from_the_record_and_not_from_the_words(db):
    await say(db, "I am Nova, and these are my words.", seat="sage", during="wake")
    await say(db, "I am Nova too, on a turn.", seat="sage", during="turn")
    await say(db, "Sage here. Traceback (most recent call last)")
    await say(db, "A new kind of question's answer", purpose="added later")
    words, left_out = await words_in(db)
    assert words == ["Sage here. Traceback (most recent call last)"]
    assert left_out == {LeftOut.NOT_HERS: 2, LeftOut.NOT_SPEECH: 1}


async def test_her_refusals_are_not_trained_out_of_her(db):
    await say(db, Refused("I would rather not answer that."))
    assert await words_in(db) == (["I would rather not answer that."], {})


async def test_what_was_cut_off_or_erased_is_left_out(db):
    await say(db, "and on and on and", cut="the harness's limit")
    await say(db, "Forget me.")
    async with db.write() as tx:
        await tx.run("UPDATE texts SET text = '[erased] me.', erased = 1 WHERE text = 'Forget me.'")
    assert await words_in(db) == ([], {LeftOut.CUT: 1, LeftOut.ERASED: 1})


async def test_repeats_near_repeats_and_loops_are_removed(db):
    said = "The kettle keeps the time better than the clock does, and I trust it more for that"
    for words in (said, said, said.upper() + "!", f"Well. {said}", "round and " * 20, "Yes."):
        await say(db, words)
    words, left_out = await words_in(db)
    assert len(words) == 2
    assert words[1] == "Yes."
    assert left_out == {LeftOut.REPEAT: 4}


async def test_rows_come_from_all_of_her_time_and_the_newest_are_held_out(db):
    speak, began = musing(), db.clock.now()
    for _ in range(100):
        await say(db, speak(""))
    hers = await gather(db, SEATS, 32)
    assert (len(hers.training), len(hers.held_out)) == (28, 4)
    assert max(row.at for row in hers.training) < min(row.at for row in hers.held_out)
    assert hers.rows[0].at < began + 20 * 60 < began + 80 * 60 < hers.rows[-1].at
    assert sum(hers.left_out.values()) == 68
    assert hers == await gather(db, SEATS, 32)


async def test_only_a_window_of_an_old_house_is_read(db, monkeypatch):
    monkeypatch.setattr(corpus, "WINDOW", 2)
    for words in ("One.", "Two.", "Three."):
        await say(db, words)
    assert await words_in(db) == (["Two.", "Three."], {})


async def test_growth_counts_only_new_speech_of_hers(db):
    for words in ("One.", "Two.", "Two.", "Three."):
        await say(db, words)
    await say(db, "Four.", seat="sage", during="wake")
    async with db.read() as tx:
        assert await corpus.new_utterances(tx, SEATS, after_call=1) == 2


@pytest.mark.parametrize(
    ("texts", "share"),
    [
        (["a b c d", "e f g h"], 0),
        (["a b c d", "A, b c d!"], 0.5),
        (["a a a a a a"], 0.75),
        (["", "", "", ""], 0.75),
    ],
)
def test_repetition_is_the_share_of_phrases_said_before(texts, share):
    assert repetition(texts) == share
