"""The record's public half, as SQL can count it."""

from ajar.house.audit.record import Kind


def entries_of(kind: Kind) -> str:
    """A subquery with `seq`, `at` in seconds, `actor`, `turn` and `facts`, and never a body.

    A record that was tampered with must still get its page, so unreadable facts count as none.
    """
    return (
        "(SELECT seq, CAST(strftime('%s', at) AS INTEGER) AS at, actor, turn,"
        f" iif(json_valid(facts), facts, '{{}}') AS facts FROM record WHERE kind = '{kind}')"
    )


def fact(name: str) -> str:
    return f"CAST(json_extract(facts, '$.{name}') AS TEXT)"


def fact_of_turn(turn: str, kind: Kind, name: str) -> str:
    """A subquery for that fact in the turn's last entry of this kind."""
    # The plus keeps SQLite from the index by kind, in which it would look through every turn.
    return (
        f"(SELECT {fact(name)} FROM record WHERE turn = {turn} AND +kind = '{kind}'"
        " AND json_valid(facts) ORDER BY seq DESC)"
    )


TURNS = entries_of(Kind.TURN)
LOOKS = entries_of(Kind.SECOND_LOOK)
HER_REFUSALS = f"(SELECT * FROM {entries_of(Kind.REFUSAL)} WHERE {fact('wake')} IS NULL)"
"""Those in a wake are another resident's."""
