"""`headlines` as she uses it: a wish for one story brings its article.

Her words only pick among the links that the feeds gave. No part of them is in any request.
"""

from collections.abc import Sequence
from dataclasses import replace

from ajar.house.apart import apart
from ajar.house.channel import Contents, Item, Ready
from ajar.house.database import Database, Transaction
from ajar.house.errors import AjarError
from ajar.house.search.index import Encode
from ajar.house.text import split
from ajar.senses.articles import extraction, fetching
from ajar.senses.headlines import Fetched, Story
from ajar.senses.sense import Sense, SenseChannel
from ajar.senses.wishes import subject, subject_words

PART_CHARACTERS = 2500
EXTRACT_SECONDS = 15
WORD, ENOUGH = 0.25, 0.5
"""What each word that a wish shares with a title adds to their cosine, and what they must reach."""
_STEM = 5


class Headlines(SenseChannel[Fetched]):
    def __init__(self, sense: Sense[Fetched], db: Database, encode: Encode, fetch: bool) -> None:
        super().__init__(sense, db)
        self._encode, self._fetch = encode, fetch
        self._unread: list[Item] = []
        """The parts of the article that she last opened, which `SKIP` goes on with."""

    async def choose(self, ready: Ready, verb: str, wish: str) -> Contents:
        if verb == "SCAN":
            return ready
        if verb == "SKIP":
            summarised = replace(ready, items=[_summarised(item) for item in ready.items])
            return self._next_part(ready) if self._unread else summarised
        self._unread = []
        stories = [item for item in ready.items if isinstance(item, Story)]
        if (story := await self._wished_for(stories, wish)) is None:
            return replace(ready, closing="To read a story, open headlines and say which.")
        try:
            parts = split(await self._article(story), lambda part: len(part) <= PART_CHARACTERS)
        except AjarError as error:
            closing = f"That is all that the feed gives of it. {error}"
            return replace(ready, items=[_summarised(story)], closing=closing)
        self._unread = [
            Item(f"{story.text}\n{part.strip()}", story.source, f"part {n} of {story.key}")
            for n, part in enumerate(parts)
        ]
        return self._next_part(ready)

    async def opened(self, tx: Transaction, keys: Sequence[str]) -> None:
        self._unread = [part for part in self._unread if part.key not in keys]

    def _next_part(self, ready: Ready) -> Ready:
        more = "SKIP gives more of the article." if self._unread[1:] else "The article ends there."
        return replace(ready, items=self._unread[:1], closing=more)

    async def _wished_for(self, stories: list[Story], wish: str) -> Story | None:
        if not (stories and (said := _stems(wish))):
            return None
        vectors = await self._encode([subject(wish), *(story.title for story in stories)])
        cosines = [WORD] * len(stories) if vectors is None else (vectors[1:] @ vectors[0]).tolist()
        scores = [
            c + WORD * len(said & _stems(s.title)) for s, c in zip(stories, cosines, strict=True)
        ]
        return stories[scores.index(max(scores))] if max(scores) >= ENOUGH else None

    async def _article(self, story: Story) -> str:
        if not (self._fetch and story.link):
            raise AjarError("There is no article to fetch.")
        job = f"{extraction.__name__}:article", *await fetching.page(story.link)
        text: str = await apart("Reading the page", *job, seconds=EXTRACT_SECONDS)
        if len(text) < len(story.summary):  # a paywall, or a notice about cookies
            raise AjarError("The page holds no more.")
        return text


def _summarised(item: Item) -> Item:
    summary = item.summary if isinstance(item, Story) else ""
    return replace(item, text=f"{item.text}\n{summary}".strip())


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in subject_words(text)}
