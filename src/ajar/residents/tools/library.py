"""The tool that searches the house's library."""

from ajar.engines import encoder
from ajar.house.prompts.prompt import Block, note
from ajar.house.prompts.write_paths import WritePath
from ajar.residents.resident import Resident
from ajar.residents.tools.tool import Text, Use, tool
from ajar.senses.library.search import search
from ajar.senses.library.shelf import Shelf

WAIT_SECONDS = 60


def _may_search(her: Resident) -> bool:
    shelf = Shelf(her.home)
    folders = {her.home.resolve(folder).resolve() for folder in her.section.folders}
    return shelf.folder.resolve() in folders and not shelf.is_bare()


@tool(reads=True, offered=_may_search)
async def search_library(use: Use, query: Text) -> list[Block]:
    shelf = Shelf(use.her.home)
    caught_up = await shelf.catch_up(WAIT_SECONDS)
    blocks = [
        Block(WritePath.TOOL_RESULT, one.book.source, f"{one.book}:\n{one.text}", "", "quoted")
        for one in await search(shelf, query, encoder.encode)
    ]
    so_far = "" if caught_up else " New books are still being shelved."
    return use.space.listed(*blocks) or [note(f"No passage in the library bears on that.{so_far}")]
