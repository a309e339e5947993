"""Takes the article out of a web page. It runs in a process of its own."""

from ajar.house.errors import AjarError
from ajar.house.text import printable
from ajar.senses import markup

MOST_CHARACTERS = 100_000


def article(page: bytes, charset: str) -> str:
    """Without menus, advertisements and comments."""
    import trafilatura

    text = trafilatura.extract(markup.parse(page, charset), include_comments=False, fast=True)
    if not text:
        raise AjarError("The page holds no article.")
    cut = "\n(The rest is left out, for its length.)" * (len(text) > MOST_CHARACTERS)
    return printable(text[:MOST_CHARACTERS]) + cut
