"""Mail: each letter's state and wait, and her reply. Nothing here reads a letter's text."""

from ajar.house.errors import UsageError
from ajar.mailbox import shelf
from ajar.window.visit import Values, Visit

LETTERS = 50


async def mail(visit: Visit) -> Values:
    tally, state = await shelf.tally(visit.tx), visit.text("state")
    if state and state not in tally:
        raise UsageError(f"A letter's state is one of: {', '.join(tally)}.")
    rows = await visit.tx.rows(
        "SELECT letters.*, replies.text AS reply, turns.at AS read_at, posts.state AS post, cause"
        " FROM letters LEFT JOIN replies ON letter = letters.id"
        " LEFT JOIN turns ON turns.id = shown_turn"
        " LEFT JOIN posts ON posts.key = 'reply:' || letters.id"
        " WHERE letters.id < ? AND ? IN ('', letters.state) ORDER BY letters.id DESC LIMIT ?",
        visit.number("before", 2**62),
        state,
        LETTERS + 1,
    )
    return {
        "tally": tally,
        "state": state,
        "letters": [(shelf.from_row(row), row) for row in rows[:LETTERS]],
        "more": len(rows) > LETTERS,
    }
