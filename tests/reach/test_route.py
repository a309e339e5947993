"""The whole route with no call at all: fakes count every search, generation and key read."""

import asyncio
import json
from dataclasses import replace

import pytest

from ajar.house.audit import record
from ajar.house.errors import AjarError, UsageError
from ajar.reach.cards import StoredCards
from ajar.reach.core.card import CARD_SECONDS, Destination, Person, Request, Terms
from ajar.reach.core.evidence import Excerpt, Findings, Source
from ajar.reach.core.handoff import Failed, Reply, Stopped, TimedOut, Usage
from ajar.reach.core.policy import Declaration, Power, Scope
from ajar.reach.core.route import Route

ADA, BO = Person("discord:11", "Ada"), Person("discord:22", "Bo")
WITH_EVIDENCE = Request.of("far", "How do envelopes work?", evidence=True, search="envelope")
SCOPE = Scope("/repository", ("**/*",), ("docs/**",), 4000)
FAR = Destination("fake", "https://far.example", "far-1", "FAR_KEY", 60, 3.0, 15.0)
SOURCE = Source("docs/mail.md", "d" * 64, 1, (Excerpt(1, "An envelope holds a count."),))


class Fakes:
    """Search, provider and keys in one, with their counters."""

    declares = Declaration("fake", (Power.READ, Power.GENERATE))

    def __init__(self, db):
        self.searches = self.generations = self.key_reads = 0
        self.terms = Terms(FAR, SCOPE, 1000, 0.25)
        self.secrets = {"FAR_KEY": "a-key-that-is-long"}
        self.source, self.on_disk = SOURCE, SOURCE.sha256
        self.reply = Reply("An answer.", "finished", "far-1", Usage(1000, 200))
        self.route = Route(
            self._terms, StoredCards(db), self, {"fake": self}, self._read, db.clock.now
        )

    @property
    def counts(self):
        return self.searches, self.generations, self.key_reads

    def _terms(self, request):
        return self.terms if request.search else replace(self.terms, scope=None)

    def _read(self):
        self.key_reads += 1
        return self.secrets

    async def find(self, scope, text, secrets):
        self.searches += 1
        return Findings([self.source])

    async def digest(self, scope, path):
        return self.on_disk

    async def generate(self, to, prompt, max_tokens, key):
        self.generations += 1
        if isinstance(self.reply, BaseException):
            raise self.reply
        return self.reply


@pytest.fixture
def fakes(db):
    return Fakes(db)


@pytest.fixture
async def card(fakes):
    return (await fakes.route.preview(ADA, WITH_EVIDENCE)).id


async def audit(db):
    async with db.read() as tx:
        return (await record.entries(tx, kind=record.Kind.REACH))[::-1]


async def outcomes(db):
    return [entry.facts["outcome"] for entry in await audit(db)]


async def test_a_preview_searches_generates_and_reads_nothing(fakes, card):
    assert fakes.counts == (0, 0, 0)


async def test_choosing_a_cloud_model_grants_no_search(fakes):
    card = await fakes.route.preview(ADA, Request.of("far", "How do envelopes work?"))
    draft = await fakes.route.approve(ADA, card.id)
    assert (card.searches, draft.sources, fakes.counts) == (0, (), (0, 1, 1))


async def test_an_approval_makes_one_of_each(fakes, card):
    draft = await fakes.route.approve(ADA, card)
    assert fakes.counts == (1, 1, 1)
    assert (draft.sources, draft.cost) == ((SOURCE,), pytest.approx(0.006))


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply("Yes.", "finished", None, None), "answered"),
        (Reply("No.", "refused", None, None), "refused"),
        (Reply(" ", "finished", None, None), "silent"),
        (TimedOut("slow"), "timed_out"),
        (Failed("500"), "failed"),
        (RuntimeError("a bug"), "failed"),
        (asyncio.CancelledError(), "interrupted"),
    ],
)
async def test_however_a_call_ends_its_card_causes_no_other(db, fakes, card, reply, outcome):
    fakes.reply = reply
    await asyncio.gather(fakes.route.approve(ADA, card), return_exceptions=True)
    with pytest.raises(AjarError, match="already used"):
        await fakes.route.approve(ADA, card)
    assert fakes.counts == (1, 1, 1)
    assert await outcomes(db) == ["approved", "sending", outcome]


async def test_a_cancelled_card_causes_nothing(fakes, card):
    await fakes.route.cancel(ADA, card)
    with pytest.raises(AjarError, match="cancelled"):
        await fakes.route.approve(ADA, card)
    assert fakes.counts == (0, 0, 0)


@pytest.mark.parametrize("jump", [CARD_SECONDS, -3600])
async def test_a_card_out_of_its_time_is_gone_even_if_the_clock_returns(fakes, card, clock, jump):
    for seconds in (jump, -jump):
        clock.advance(seconds)
        with pytest.raises(AjarError, match="expired"):
            await fakes.route.approve(ADA, card)
    assert fakes.counts == (0, 0, 0)


async def test_twenty_clicks_at_once_cause_one_call(fakes, card):
    clicks = (fakes.route.approve(ADA, card) for _ in range(20))
    results = await asyncio.gather(*clicks, return_exceptions=True)
    assert sum(isinstance(result, AjarError) for result in results) == 19
    assert fakes.counts == (1, 1, 1)


async def test_another_person_can_neither_approve_nor_cancel(db, fakes, card):
    for click in (fakes.route.approve, fakes.route.cancel):
        with pytest.raises(AjarError, match="someone else's"):
            await click(BO, card)
    assert fakes.counts == (0, 0, 0)
    await fakes.route.approve(ADA, card)
    assert await outcomes(db) == ["denied", "denied", "approved", "sending", "answered"]


@pytest.mark.parametrize(
    "change",
    [
        {"destination": replace(FAR, url="https://other.example")},
        {"destination": replace(FAR, name="far-2")},
        {"destination": replace(FAR, key_name="OTHER_KEY")},
        {"destination": replace(FAR, input_price=2.0)},
        {"destination": replace(FAR, output_price=1e6)},
        {"scope": replace(SCOPE, root="/other")},
        {"scope": replace(SCOPE, send=("**/*",))},
        {"scope": replace(SCOPE, inspect=("docs/**",))},
        {"scope": replace(SCOPE, max_characters=4001)},
        {"max_output_tokens": 1001},
        {"max_cost": 0.26},
    ],
)
async def test_changed_terms_void_a_card_even_once_they_are_put_back(fakes, card, change):
    previewed, fakes.terms = fakes.terms, replace(fakes.terms, **change)
    with pytest.raises(AjarError):
        await fakes.route.approve(ADA, card)
    fakes.terms = previewed
    with pytest.raises(AjarError, match="changed"):
        await fakes.route.approve(ADA, card)
    assert fakes.counts == (0, 0, 0)


@pytest.mark.parametrize("field", ["request.question", "request.search", "request.model", "person"])
async def test_a_card_altered_in_the_database_causes_nothing(db, fakes, card, field):
    async with db.write() as tx:
        await tx.run("UPDATE reach_cards SET claim = json_set(claim, ?, ?)", f"$.{field}", BO.id)
    with pytest.raises(AjarError, match="changed"):
        await fakes.route.approve(BO if field == "person" else ADA, card)
    assert fakes.counts == (0, 0, 0)


@pytest.mark.parametrize("text", ["", "0" * 20, "' OR 1 --", "\udcff"])
async def test_a_card_that_was_never_given_causes_nothing(fakes, card, text):
    with pytest.raises(AjarError, match="no such card"):
        await fakes.route.approve(ADA, text)
    assert fakes.counts == (0, 0, 0)


@pytest.mark.parametrize(
    ("name", "value", "cause", "searches"),
    [
        ("on_disk", "e" * 64, "changed after it was searched", 1),
        ("source", replace(SOURCE, path="src/mail.py"), "may not be sent", 1),
        ("secrets", {}, "FAR_KEY is in neither", 0),
        ("secrets", {"FAR_KEY": "envelopes work"}, "question holds", 0),
    ],
)
async def test_a_stopped_handoff_sends_nothing(db, fakes, card, name, value, cause, searches):
    setattr(fakes, name, value)
    with pytest.raises(Stopped, match=cause):
        await fakes.route.approve(ADA, card)
    assert fakes.counts == (searches, 0, 1)
    assert await outcomes(db) == ["approved", "stopped"]


async def test_a_part_that_declares_a_forbidden_power_gets_no_card(fakes):
    fakes.declares = Declaration("agent", (Power.GENERATE, Power.SHELL))
    with pytest.raises(AjarError, match="grants no shell"):
        await fakes.route.preview(ADA, WITH_EVIDENCE)


async def test_an_estimate_above_max_cost_gets_no_card(fakes):
    fakes.terms = replace(fakes.terms, max_cost=0.018)
    await fakes.route.preview(ADA, Request.of("far", "Why?"))
    with pytest.raises(AjarError, match=r"reach.max_cost is \$0.0180"):
        await fakes.route.preview(ADA, WITH_EVIDENCE)


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        (" \n", {}, "question is empty"),
        ("x" * 2001, {}, "2,001 characters"),
        ("caf\udce9", {}, "not UTF-8"),
        ("Why?", {"evidence": True, "search": ""}, "search is empty"),
        ("Why?", {"evidence": True, "search": "x" * 2001}, "search has 2,001"),
        ("Why?", {"search": "why"}, "needs evidence"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(question, options, cause):
    with pytest.raises(UsageError, match=cause):
        Request.of("far", question, **options)


async def test_the_audit_says_who_where_and_how_it_ended_and_holds_no_text(db, fakes, card):
    await fakes.route.approve(ADA, card)
    entries = await audit(db)
    assert entries[-1].body == {"by": "Ada", "by_id": "discord:11"}
    assert entries[-1].facts == {
        "card": card,
        "outcome": "answered",
        "model": "far",
        "destination": "https://far.example",
        "digests": [SOURCE.sha256],
        "input_tokens": 1000,
        "output_tokens": 200,
        "cost": 0.006,
    }
    chain = json.dumps([(entry.actor, entry.facts) for entry in entries])
    assert not [word for word in ("Ada", "discord", "envelope", "An answer") if word in chain]


async def test_a_question_is_erased_once_its_card_is_spent_or_stale(db, fakes, card, clock):
    await fakes.route.approve(ADA, (await fakes.route.preview(ADA, WITH_EVIDENCE)).id)
    clock.advance(CARD_SECONDS)
    fresh = await fakes.route.preview(ADA, WITH_EVIDENCE)
    async with db.read() as tx:
        kept = await tx.rows("SELECT id FROM reach_cards WHERE claim IS NOT NULL")
    assert [row["id"] for row in kept] == [fresh.id]
