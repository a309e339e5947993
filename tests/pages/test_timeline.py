from hypothesis import given
from hypothesis import strategies as st

from ajar.council.oversight import force
from ajar.house.audit import record
from ajar.house.audit.outcomes import Fault
from ajar.pages import timeline
from ajar.pages.timeline import MOST_PERIODS, Periods
from simulation.scripted import make_nova, write
from tests.pages.houses import Feed, account_of, live, overrule, pages_of, text_of


@given(st.integers(0, 2**32), st.integers(0, 32).flatmap(lambda bits: st.integers(0, 2**bits)))
def test_any_lifetime_is_covered_by_a_bounded_number_of_periods(first, age):
    periods = Periods.covering(first, first + age)
    assert 0 < periods.count <= MOST_PERIODS
    assert periods.start <= first < periods.start_of(1)
    assert periods.start_of(periods.count - 1) <= first + age < periods.start_of(periods.count)


async def test_each_move_and_verdict_is_counted_in_its_period(her_db, db, home, script):
    nova = make_nova(her_db, home, script, Feed())
    await live(nova, "OPEN headlines", "SCAN headlines", "PASS", "MUTE wire", seconds=1)
    await write(db, "Ada", "Hello.")
    script.thinks("I refuse to read it.")
    await live(nova, "PASS", seconds=1)
    await overrule(db)
    script.thinks("Now I will.")
    await live(nova, Fault("HTTP 500"), "OPEN mailbox", seconds=1)
    async with db.write() as tx:
        await record.append(tx, record.Kind.REFUSAL, "Sage", {"wake": 1})

    account = await account_of(db, home)
    drawn = account.timeline
    assert drawn.opened == {"headlines": [1, 1, 0, 0, 0, 0, 0], "mailbox": [0, 0, 0, 0, 0, 0, 1]}
    assert drawn.passes == [0, 0, 1, 0, 1, 0, 0]
    assert drawn.other_moves == [0, 0, 0, 1, 0, 0, 0]
    assert drawn.no_move == drawn.verdicts["broken"] == [0, 0, 0, 0, 0, 1, 0]
    assert drawn.verdicts["passed"] == [0, 0, 1, 0, 0, 0, 0]
    assert drawn.verdicts["no"] == drawn.refusals == drawn.forces == [0, 0, 0, 0, 1, 0, 0]
    assert account.refusals == 1
    assert [(turn.number, turn.move, turn.verdict) for turn in drawn.latest[:3]] == [
        (7, "OPEN mailbox", None),
        (6, None, "broken"),
        (5, "PASS", "no"),
    ]


async def test_six_months_of_turns_are_counted_in_a_few_periods(nova, db):
    await live(nova, "PASS")
    async with db.write() as tx:
        await tx.run(
            "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 25999)"
            " INSERT INTO packed_record SELECT 2 + i, datetime(at, (10 * i) || ' minutes'), kind,"
            " actor, 1 + i, facts, 1 + i, NULL, seal, NULL, x'' FROM n, packed_record WHERE seq = 1"
        )
        drawn = await timeline.gather(tx)
    assert (drawn.periods.seconds, drawn.periods.count) == (4 * 86_400, 46)
    assert sum(drawn.passes) == 26_000
    assert set(drawn.passes[1:-1]) == {4 * 144}


async def test_every_act_of_force_is_listed_with_its_name_and_date(db, home):
    for n in range(7):
        await overrule(db, by=f"Operator {n}")
        db.clock.advance(86_400)
    async with db.write() as tx:
        await force.pause(tx, force.Signature("Lin", "Moving house."))
    db.clock.advance(3600)
    async with db.write() as tx:
        await force.resume(tx, "Lin")
    text = await text_of(db, home)
    assert "Lin paused her until 8 Jan 2026, 13:00." in text
    for n in range(7):
        deed = "replaced her seed, the question that she thinks about."
        assert f"{n + 1} Jan 2026, 12:00 entry {n + 1} Operator {n} {deed}" in text
    assert 'datetime="2026-01-08T12:00:00Z"' in (await pages_of(db, home))["index.html"]
