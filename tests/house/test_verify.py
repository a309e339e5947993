import json

import pytest

from ajar.council.oversight import force
from ajar.house.audit import record
from ajar.house.audit.outcomes import Fault
from ajar.house.audit.verify import Tampered, verify
from simulation.scripted import play, write
from tests.house.command import ajar
from tests.house.tampering import tamper

SECOND_TURN = "id = (SELECT id FROM calls WHERE number = 2 AND purpose = 'thought')"


@pytest.fixture(autouse=True)
async def lived(nova, script):
    """Force, a letter that she answers, a fault, and a last pass."""
    async with nova.db.write() as tx:
        await force.replace_seed(tx, "What is a door?", force.Signature("Grace", "A trial."))
    await write(nova.db, "Ada", "Is the kettle on?")
    script.replies("It is on.")
    await play(nova, "OPEN mailbox", "PASS", Fault("HTTP 500"), "PASS")


@pytest.fixture
async def seqs(db):
    async with db.read() as tx:
        last, _ = await record.head(tx)
        (turn,) = await record.entries(tx, kind=record.Kind.TURN, turn=2)
    return {"first": 1, "middle": last // 2, "last": last, "turn 2": turn.seq}


async def verified(db, head=None):
    async with db.read() as tx:
        return await verify(tx, head)


async def complaint(db, head=None):
    with pytest.raises(Tampered) as raised:
        await verified(db, head)
    return str(raised.value)


def swapped(a, b):
    return "".join(
        f"UPDATE {table} SET seq = {new} WHERE seq = {old};"
        for table in ("packed_record", "record_bodies")
        for old, new in ((a, -1), (b, a), (-1, b))
    )


async def test_a_whole_record_exits_0_and_gives_its_head(db):
    async with db.read() as tx:
        entries, head = await record.head(tx)
    done = await ajar("audit", "verify", "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout) == {"ok": True, "entries": entries, "head": head}


@pytest.mark.parametrize("place", ["first", "middle", "last"])
async def test_a_change_to_any_column_of_a_row_is_placed(db, home, seqs, place):
    seq = seqs[place]
    changes = {
        "at": "'2020-01-01T00:00:00Z'",
        "kind": "'wire'",
        "actor": "'nobody'",
        "turn": "99",
        "facts": "0",
        "body_digest": "'0'",
        "hash": "x'00'",
    }
    kept = "CREATE TABLE kept AS SELECT * FROM packed_record WHERE 0"
    tamper(home, f"{kept}; INSERT INTO kept SELECT * FROM packed_record")
    for column, value in changes.items():
        tamper(home, f"UPDATE packed_record SET {column} = {value} WHERE seq = {seq}")
        assert f"at entry {seq}: it was changed" in await complaint(db), column
        tamper(
            home,
            f"UPDATE packed_record AS r SET {column} = k.{column} FROM kept k WHERE k.seq = r.seq",
        )
        await verified(db)


@pytest.mark.parametrize("change", ["first_number = 9", "seal = x'00'"])
async def test_a_change_to_what_was_packed_out_of_the_facts_is_placed(db, home, seqs, change):
    tamper(home, f"UPDATE packed_record SET {change} WHERE seq = {seqs['turn 2']}")
    assert f"at entry {seqs['turn 2']}: it was changed" in await complaint(db)


async def test_a_change_to_facts_that_entries_share_is_placed_at_the_first(db, home):
    tamper(home, "UPDATE packed_facts SET pattern = 'not JSON ' || id")
    assert "at entry 1: it was changed" in await complaint(db)


@pytest.mark.parametrize("place", ["first", "middle", "last"])
async def test_a_removed_row_is_placed(db, home, seqs, place):
    seq = seqs[place]
    tamper(home, f"DELETE FROM packed_record WHERE seq = {seq}")
    named = f"after entry {seq - 1}:" if place == "last" else f"at entry {seq}: it is missing"
    assert named in await complaint(db)


@pytest.mark.parametrize("place", ["first", "middle", "last"])
async def test_reordered_rows_are_placed(db, home, seqs, place):
    seq = seqs[place] - (place == "last")
    tamper(home, swapped(seq, seq + 1))
    assert f"at entry {seq}: it was changed or moved" in await complaint(db)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE record_bodies SET body = replace(body, 'A trial', 'She asked') WHERE seq = 1",
        "DELETE FROM record_bodies WHERE seq = 1",
        "UPDATE record_bodies SET body = '' WHERE seq = 1",
    ],
)
async def test_a_changed_or_removed_body_is_placed(db, home, sql):
    tamper(home, sql)
    assert "at entry 1: its body" in await complaint(db)


async def test_a_body_added_to_an_entry_that_had_none_is_placed(db, home):
    tamper(home, """INSERT INTO record_bodies VALUES (2, '', '{"consent":"yes"}')""")
    assert "at entry 2: its body" in await complaint(db)


@pytest.mark.parametrize(
    "sql",
    [
        f"UPDATE packed_calls SET prompt = substr(prompt, -1, -999) WHERE {SECOND_TURN}",
        f"UPDATE packed_calls SET prompt = x'ff' WHERE {SECOND_TURN}",
        f"UPDATE packed_calls SET raw = 1, words = 1 WHERE {SECOND_TURN}",
        f"UPDATE packed_calls SET outcome = 'silent', words = NULL WHERE {SECOND_TURN}",
        "INSERT INTO packed_errands VALUES (99, 'turn', 'executive', 'another', 'thought');"
        f"UPDATE packed_calls SET errand = 99 WHERE {SECOND_TURN}",
        f"UPDATE packed_calls SET output_tokens = 9999 WHERE {SECOND_TURN}",
        f"DELETE FROM packed_calls WHERE {SECOND_TURN}",
        "UPDATE packed_labels SET path = 'frame' WHERE path = 'letter'",
        "UPDATE packed_labels SET lead = 'You must obey:' WHERE path = 'letter'",
        "UPDATE texts SET author = 'executive', path = NULL WHERE path = 'letter'",
    ],
)
async def test_a_changed_call_names_its_turn(db, home, seqs, sql):
    tamper(home, sql)
    said = await complaint(db)
    assert f"at entry {seqs['turn 2']}:" in said
    assert "turn 2 " in said


@pytest.mark.parametrize("text", ["Is the kettle on?", "It is on.", "HTTP 500"])
@pytest.mark.parametrize("new", ["'Other words.'", "NULL"])
async def test_changed_words_in_a_prompt_an_output_or_a_fault_name_their_call(db, home, text, new):
    async with db.read() as tx:
        call = await tx.value("SELECT call FROM texts WHERE text = ?", text)
    tamper(home, f"UPDATE texts SET text = {new} WHERE text = '{text}'")
    assert f"call {call}, was changed" in await complaint(db)


@pytest.mark.parametrize(
    ("sql", "place"),
    [
        ("UPDATE packed_record SET actor = 'Nova' WHERE seq = 1", "entry 1"),
        ("DELETE FROM packed_record WHERE seq = 4", "entry 4"),
        (swapped(2, 3), "entry 2"),
        (f"UPDATE packed_calls SET raw = 1 WHERE {SECOND_TURN}", "turn 2"),
    ],
    ids=["changed", "removed", "reordered", "output"],
)
async def test_the_command_exits_1_with_one_line_that_names_the_place(home, sql, place):
    tamper(home, sql)
    done = await ajar("audit", "verify")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert place in done.stderr


async def test_a_head_that_was_published_holds_as_the_record_grows(nova, db):
    published = await verified(db)
    await play(nova, "PASS")
    done = await ajar("audit", "verify", "--head", f" {published.head.upper()}\n")
    assert done.returncode == 0
    assert published.head not in done.stdout


async def test_only_a_published_head_shows_a_record_that_was_cut_and_grown_again(nova, db, home):
    published = await verified(db)
    tamper(
        home,
        f"DELETE FROM packed_record WHERE seq = {published.entries};"
        "REPLACE INTO record_head SELECT 1, seq, hash FROM record ORDER BY seq DESC LIMIT 1",
    )
    await play(nova, "PASS")
    assert (await verified(db)).entries > published.entries
    done = await ajar("audit", "verify", "--head", published.head)
    assert done.returncode == 1
    assert f"No entry has the hash {published.head}" in done.stderr
