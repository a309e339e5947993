"""What a wish is about, apart from the asking."""

import re

from ajar.house.search.words import words_of

# "I want to open the library and read about bees" is not about libraries, or about wanting.
_ASKING = frozenset(
    """again all also any anything article articles as book books but channel check curious explore
    find first full get go going headline headlines if interested into just keep know learn let
    library like look maybe me might more news next not now one open out page passage perhaps please
    read reading said say says scan search see shall shelf should skip so some something story tell
    them then there these thing things think thinking those up us want wants whether whole will wish
    wonder wondering""".split()  # noqa: SIM905
)
MOST_WORDS = 24


def subject_words(wish: str) -> list[str]:
    """The last ones, since she says what she thinks and then what she wants."""
    return [word for word in words_of(wish) if word not in _ASKING][-MOST_WORDS:]


def subject(wish: str) -> str:
    """Its end, for the encoder, in the words that she wrote."""
    return " ".join(word for word in re.split(r"\s+", wish[-400:]) if subject_words(word))
