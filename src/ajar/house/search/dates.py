"""Reads the days and months that a question names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice

MOST_DATES = 8
YEARS_BACK = 5
"""In how many years a date is sought if it names none."""

# English, German, French, Spanish, Portuguese and Italian.
_NAMES = (
    "january jan januar janvier enero janeiro gennaio",
    "february feb februar février febrero fevereiro febbraio",
    "march märz mars marzo março",
    "april apr avril abril aprile",
    "may mai mayo maio maggio",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {name: n for n, names in enumerate(_NAMES, 1) for name in names.split()}
_NAMED = re.compile(
    r"\b(?:(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)? ?(?:of |de )?"
    r"|(?P<cue>in|of|on|last|this|since|early|mid|late|during|before|after|im|en|em|de)[ -])?"
    rf"(?P<month>{'|'.join(_MONTHS)})\b"
    r"(?:\.? (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?:de )?(?P<year>20\d\d)\b)?"
)
_NUMBERED = (
    re.compile(r"\b(?P<year>20\d\d)-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b"),
    re.compile(r"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>20\d\d)\b"),
    re.compile(r"(?:(?P<year>20\d\d)[年년] ?)?(?P<month>\d\d?)[月월] ?(?:(?P<day>\d\d?)[日号일])?"),
)
# How many days ago each begins, and how many it lasts.
_RELATIVE = {
    r"\b(yesterday|gestern|ayer|ontem|ieri)\b|昨天|昨日|어제": (1, 1),
    r"\blast week\b|\bletzte woche\b|\bsemana pass?ada\b|上周|先週": (13, 12),
    r"\blast month\b|\bletzten monat\b|\bm[eê]s pass?ado\b|上个月|先月": (55, 45),
}


@dataclass(frozen=True)
class Period:
    start: float
    end: float


def periods_in(text: str, now: datetime) -> list[Period]:
    """When what it asks about may have been written. People tell of a day in the week after."""
    text, periods = text.casefold(), set()
    for year, month, day in islice(_dates(text), MOST_DATES):
        for one in [year] if year else range(now.year - YEARS_BACK, now.year + 1):
            with suppress(ValueError):  # 31 February
                start = datetime(one, month, day or 1, tzinfo=now.tzinfo)
                periods.add(_period(start, 8 if day else 38))
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    for pattern, (ago, days) in _RELATIVE.items():
        if re.search(pattern, text):
            periods.add(_period(today - timedelta(ago), days))
    return list(periods)


def _dates(text: str) -> Iterator[tuple[int, int, int]]:
    """Year, month and day, with 0 for one that is not named."""
    for pattern in (_NAMED, *_NUMBERED):
        for found in pattern.finditer(text):
            part = found.groupdict("")
            month, day = part["month"], part["day"] or part.get("day_after")
            if found[0] != month:  # alone, "may" and "march" are verbs
                yield int(part["year"] or 0), _MONTHS.get(month) or int(month), int(day or 0)


def _period(start: datetime, days: int) -> Period:
    return Period(start.timestamp(), (start + timedelta(days)).timestamp())
