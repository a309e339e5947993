"""The record's public half, as SQL can count it."""

from house.record import Kind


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


TURNS = entries_of(Kind.TURN)
LOOKS = entries_of(Kind.SECOND_LOOK)
HER_REFUSALS = f"(SELECT * FROM {entries_of(Kind.REFUSAL)} WHERE {fact('wake')} IS NULL)"
"""Those in a wake are another resident's."""
