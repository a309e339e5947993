"""Quick messages from one sender in one place, which she reads together and answers once.

Each stays a letter of its own, so that its sender can edit or delete it alone.
"""

from ajar.house.database import Transaction

APART_SECONDS = 120
CHARACTERS = 2000
"""Of all together. Longer texts are letters, and each gets its reply."""


async def join(tx: Transaction, letter: int) -> None:
    """Puts a new letter with the one before it, if that is recent and no prompt has held it."""
    first = await tx.value(
        """
        SELECT coalesce(last.burst, last.id) FROM letters new, letters last
        JOIN letters first ON first.id = coalesce(last.burst, last.id)
        WHERE new.id = ?1 AND last.id = (
            SELECT max(id) FROM letters WHERE sender_id = new.sender_id AND place = new.place
                AND id < ?1 AND state != 'withdrawn'
        )
        AND last.state = 'waiting' AND NOT EXISTS (SELECT 1 FROM texts WHERE letter = last.id)
        AND abs(new.sent_at - last.sent_at) <= ?2 AND new.open = last.open
        AND (new.answers IS NULL OR new.answers = first.answers)
        AND new.characters + coalesce(
            (SELECT sum(characters) FROM letters WHERE burst = last.burst), last.characters
        ) <= ?3
        """,
        letter,
        APART_SECONDS,
        CHARACTERS,
    )
    if first:
        await tx.run("UPDATE letters SET burst = ?1 WHERE id IN (?1, ?2)", first, letter)
