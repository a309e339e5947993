"""The library on her guide, and her bookmarks."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ajar.house.channel import Broken, Contents, Empty, Item, Ready
from ajar.house.database import Database, Transaction
from ajar.house.errors import AjarError
from ajar.house.search.index import Encode
from ajar.house.text import counted
from ajar.senses.library import index
from ajar.senses.library.index import STRIDE, Book
from ajar.senses.library.search import FOUND, named, search
from ajar.senses.library.shelf import Shelf
from ajar.senses.wishes import subject_words

PAGE = 3
"""The passages that `SKIP` brings."""
LISTED = 20
WAIT_SECONDS = 5
_SHELVING = "New books are still being shelved."
_READ_ON = "SKIP reads on from your bookmark."
_NOT_FOUND = "No passage bore on your wish, so that was your next page. "

Marks = dict[str, int]
"""Her next passage in each book that she has begun, the latest first."""


class Library:
    name = "library"
    about = "books and novels on the shelf, the next page or chapter, research into any subject"

    def __init__(self, shelf: Shelf, db: Database, encode: Encode) -> None:
        self._shelf, self._db, self._encode = shelf, db, encode
        self._has_books = False

    async def read(self) -> Contents:
        """Its one item is her next page."""
        if not self._has_books:
            if self._shelf.is_bare():
                return Empty()
            await self._shelf.catch_up(WAIT_SECONDS)
        try:
            contents = await self._shelf.ask(partial(_contents, await self._marks()))
        except AjarError as error:
            contents = Broken(str(error))
        self._has_books = isinstance(contents, Ready)
        return contents

    async def choose(self, ready: Ready, verb: str, wish: str) -> Contents:
        caught_up = await self._shelf.catch_up(WAIT_SECONDS)
        books, marks = await self._shelf.ask(index.books), await self._marks()
        if not books:
            return Empty()
        if verb == "SKIP":
            page = await self._shelf.ask(partial(_page, *_place(books, marks)))
            return replace(ready, items=[page], closing=_READ_ON)
        found = await search(self._shelf, wish, self._encode, FOUND if verb == "OPEN" else LISTED)
        if verb == "SCAN":
            items, closing = _listing(books, [one.book for one in found], marks)
            return replace(ready, items=items, closing=closing)
        wanted = named(books, words := subject_words(wish))
        begun = [book for book in wanted if marks.get(book.path, book.passages) < book.passages]
        items = [_item(one.book, one.number, one.number + 1, one.text) for one in found]
        if begun:  # a book that she returns to opens where she left it
            items = [item for item, one in zip(items[:1], found, strict=False) if one.number]
        if begun or not found:
            items.insert(0, await self._shelf.ask(partial(_page, *_place(begun or books, marks))))
        missed = _NOT_FOUND + ("" if caught_up else f"{_SHELVING} ")
        closing = f"{missed if words and not found else ''}{_READ_ON}"
        return replace(ready, items=items, closing=closing)

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        path, end = json.loads(keys[0])
        await tx.run("INSERT OR REPLACE INTO bookmarks (book, passage) VALUES (?, ?)", path, end)

    async def _marks(self) -> Marks:
        async with self._db.read() as tx:
            rows = await tx.rows("SELECT book, passage FROM bookmarks ORDER BY id DESC")
        return dict(map(tuple, rows))


def _contents(marks: Marks, db: sqlite3.Connection) -> Contents:
    if not (books := index.books(db)):
        return Empty("No file in it can be read." if index.left_out(db) else _SHELVING)
    book, number = _place(books, marks)
    now = "You are reading" if number else "The next is"
    taste = f"{counted(len(books), 'book')}. {now} {book}."
    return Ready(taste, [_page(book, number, db)])


def _place(books: Sequence[Book], marks: Marks) -> tuple[Book, int]:
    """Where she stopped. After a book's end comes another, and after them all, the first again."""
    by_path = {book.path: book for book in books}
    begun = [(by_path[path], number) for path, number in marks.items() if path in by_path]
    unfinished = [(book, number) for book, number in begun if number < book.passages]
    new = [(by_path[path], 0) for path in sorted(by_path.keys() - marks.keys())]
    return [*unfinished, *new, *((book, 0) for book, _ in reversed(begun))][0]


def _page(book: Book, number: int, db: sqlite3.Connection) -> Item:
    end = min(number + PAGE, book.passages)
    return _item(book, number, end, index.text(db, book.id * STRIDE + number, PAGE))


def _item(book: Book, number: int, end: int, text: str) -> Item:
    where = f"{100 * number // book.passages}% in" if number else "from the start"
    if end == book.passages:
        where = "to the end" if number else "whole"
    return Item(f"{book} ({where}):\n{text}", book.source, json.dumps([book.path, end]))


def _listing(books: list[Book], first: list[Book], marks: Marks) -> tuple[list[Item], str]:
    """Those that bear on her wish, then those that she has not begun, the newest first."""
    rest = sorted(books, key=lambda book: (book.path in marks, -book.id))
    lines = [
        f"{book} ({counted(-(-book.passages // PAGE), 'page')}{', begun' * (book.path in marks)})"
        for book in list(dict.fromkeys([*first, *rest]))[:LISTED]
    ]
    more = f"That is {len(lines)} of {len(books):,} books. " if len(books) > LISTED else ""
    return [Item("\n".join(lines))], f"{more}To read, open library and name a book or a subject."
