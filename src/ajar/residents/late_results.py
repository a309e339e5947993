"""What came of a tool call after its wake had ended. It waits for the resident's next."""

from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath


@dataclass(frozen=True)
class LateResult:
    id: int
    tool: str
    told: str
    """The house's sentence on what happened."""
    text: str
    """What the tool said, if anything."""
    from_member: int

    def block(self) -> Block:
        if not self.text:
            return note(self.told)
        source, heard = f"tool {self.tool}", bool(self.from_member)
        return Block(WritePath.TOOL_RESULT, source, self.text, self.told, "quoted", heard)


async def leave(tx: Transaction, wake: int, tool: str, told: str, text: str) -> int:
    sql = "INSERT INTO late_results (wake, tool, told, text) VALUES (?, ?, ?, ?) RETURNING id"
    return int(await tx.value(sql, wake, tool, told, text))


async def unseen(tx: Transaction, resident: str) -> list[LateResult]:
    rows = await tx.rows(
        "SELECT late.id, tool, told, late.text, heard_member"
        " FROM late_results AS late INDEXED BY late_results_unseen JOIN wakes ON wakes.id = wake"
        " WHERE NOT seen AND resident = ? ORDER BY late.id",
        resident,
    )
    return [LateResult(*row) for row in rows]


async def seen(tx: Transaction, result: int) -> None:
    await tx.run("UPDATE late_results SET seen = 1 WHERE id = ?", result)
