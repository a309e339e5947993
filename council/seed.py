"""The question that she wrote for her own next deep cycle."""

from dataclasses import dataclass

from ajar.house.database import Transaction
from ajar.house.prompts import text_store
from ajar.house.prompts.prompt import Block
from ajar.house.prompts.write_paths import WritePath
from ajar.house.settings import Settings

_LEADS = {
    WritePath.FIRST_SEED: "Your seed, the question that you were given to start with:",
    WritePath.SEED: "Your seed, the question that you set yourself:",
    WritePath.OFFERED_SEED: "Your seed, a question that was offered to you and that you took:",
    WritePath.FORCED_SEED: "Your seed, which an operator put in place of your own:",
}


@dataclass(frozen=True)
class Seed:
    id: int
    text: str
    path: WritePath
    source: str

    @property
    def block(self) -> Block:
        return Block(self.path, self.source, self.text, _LEADS[self.path], "quoted")


async def current(tx: Transaction, settings: Settings) -> Seed:
    """Before the house has ever run, it is the first seed, with id 0."""
    row = await tx.row(
        "SELECT seeds.id, texts.text, seeds.path, source FROM seeds"
        " JOIN texts ON texts.id = seeds.text ORDER BY seeds.id DESC LIMIT 1"
    )
    if row is None:
        return Seed(0, settings.council.first_seed, WritePath.FIRST_SEED, "settings")
    return Seed(
        row["id"], row["text"] or text_store.ERASED, WritePath[row["path"].upper()], row["source"]
    )


async def all_planted(tx: Transaction) -> list[tuple[str, int]]:
    """The path and the text's id of every seed, oldest first."""
    return [tuple(row) for row in await tx.rows("SELECT path, text FROM seeds ORDER BY id")]


async def plant(tx: Transaction, text: str, path: WritePath, source: str) -> None:
    """The database refuses this to all but her, unless force for it was just recorded."""
    await tx.run(
        "INSERT INTO seeds (text, path, source) VALUES (?, ?, ?)",
        await text_store.keep(tx, text, source, path),
        path.label,
        source,
    )


async def planted(tx: Transaction, settings: Settings) -> Seed:
    """The seed, to put before her. From then on, a change to `first_seed` changes nothing."""
    seed = await current(tx, settings)
    if seed.id:
        return seed
    await plant(tx, seed.text, seed.path, seed.source)
    return await current(tx, settings)
