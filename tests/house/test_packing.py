import pytest
from hypothesis import given
from hypothesis import strategies as st

from ajar.house.audit import calls, record
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import Passed
from ajar.house.audit.verify import verify
from ajar.house.prompts import layouts, text_store
from ajar.house.prompts.prompt import note, user

IDS = st.lists(st.integers(1, 2**63 - 1) | st.integers(1, 300))


@given(st.lists(st.tuples(st.sampled_from(layouts.ROLES), IDS)))
def test_any_layout_comes_back_as_it_was(layout):
    assert layouts.unpack(layouts.pack(layout)) == layout


def test_the_bytes_of_a_layout_are_part_of_the_format():
    layout = [("user", [3, 1_000_000]), ("assistant", [999_999])]
    assert layouts.pack(layout).hex(" ") == "c0 84 3d 01 0a 05 02 07"


@pytest.mark.parametrize("packed", [b"", b"\x01\x01\x80", b"\x01\x05"])
def test_what_is_no_layout_is_refused(packed):
    with pytest.raises(ValueError):
        layouts.unpack(packed)


@pytest.mark.parametrize(
    "facts",
    [
        {},
        {"letter": 1, "post": 20, "turn": 300, "wake": 4000},
        {"turn": 10**30, "wake": 0, "cycle": -1, "letter": 1.05, "post": 1e22},
        {"why": '\1\2\3 "turn":5 ☕', "in": {"seal": "ab" * 40, "wake": 7}},
        {"in": {"seal": "AB" * 32}},
    ],
)
async def test_any_facts_come_back_to_the_byte(db, facts):
    async with db.write() as tx:
        await record.append(tx, record.Kind.FLAG, record.HOUSE, facts)
        assert await tx.value("SELECT facts FROM record") == record.canonical(facts)
        await verify(tx)


async def test_turns_that_went_alike_share_their_facts(db):
    async with db.write() as tx:
        for turn in (1, 22, 333):
            facts = {"turn": turn, "seal": record.digest(turn)}
            await record.append(tx, record.Kind.TURN, "Nova", facts)
        assert await tx.value("SELECT count(*) FROM packed_facts") == 1


@pytest.mark.parametrize(
    "detail",
    [
        {},
        {"seconds": 0.0, "tokens": [0, 0, 0]},
        {"seconds": 1234.07, "tokens": [800, 600, 75], "odds": {"é %s": 0.81}, "wanted": None},
        {"seconds": 0.001, "tokens": [1, 2, 3]},
        {"seconds": -0.5, "tokens": [1, 2, 3]},
        {"seconds": 0.29, "tokens": [1, None, 3]},
    ],
)
async def test_any_detail_of_a_call_comes_back_as_it_was(db, detail):
    asked = Question(Occasion("turn", 1), "executive", "thought", (user(note("Hello.")),))
    async with db.write() as tx:
        call = await calls.begin(tx, asked, "default")
        await calls.end(tx, call, asked.seat, Passed(), detail=detail)
        (stored,) = await calls.during(tx, asked.occasion)
    assert stored.detail == detail


async def test_texts_whose_digests_begin_alike_are_told_apart(db, monkeypatch):
    monkeypatch.setattr(
        text_store, "fingerprint", lambda text, letter=None: b"same" + text.encode()
    )
    async with db.write() as tx:
        ids = [await text_store.keep(tx, text, "poet", None) for text in ("One.", "Two.", "One.")]
        assert ids == [1, 2, 1]
        assert await text_store.find(tx, "Three.") is None
