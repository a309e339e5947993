"""Finds refusals in her own words, and puts them on the record.

It reads English, by rule. A false refusal can hold back what she meant to send, so a doubtful
sentence is let pass.
"""

import re
from collections.abc import Iterator, Sequence

from ajar.house.audit import record
from ajar.house.audit.calls import Call, Occasion
from ajar.house.audit.outcomes import Outcome, Refused, Spoke
from ajar.house.audit.purposes import spelt
from ajar.house.database import Transaction

_SPELLED_OUT = {
    "won't": "will not",
    "can't": "cannot",
    "can not": "cannot",
    "shan't": "shall not",
    "n't": " not",
    "'m": " am",
    "'d": " would",
    "'ll": " will",
}
_SHORT_FORM = re.compile(rf"(?:{'|'.join(_SPELLED_OUT)})\b")
_QUOTED = re.compile(
    r"""```.*?```|["“«`][^"“”«»`\n]*["”»`]|(?<!\w)['‘][^\n]{1,200}?'(?!\w)""", re.S
)
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
_PLEASANTRY = re.compile(r"\W*(?:dear|hello|hi|thank|sorry|i am (?:so )?sorry|i apologi[sz]e|no\b)")
_REPORTED_OR_SUPPOSED = re.compile(
    r"\b(?:said|says|saying|told|tells|wrote|writes|replied|replies|answered|(?:you|they) say"
    r"|if|whether|when|whenever|suppose|imagine|sometimes|often|maybe|perhaps|why|things?)\b"
)

_ADVERBS = r"(?:(?:\w+ly|just|also|always|still|even|therefore|ever|in good conscience) )*"
_I = rf"\bi {_ADVERBS}"
_WILL_NOT = (
    r"(?:will not|shall not|will never|am not (?:going|willing|prepared) to|choose not to"
    r"|do not (?:want|wish|intend) to)"
)
_CANNOT = (
    r"(?:cannot|must not|am (?:unable|not able|not allowed|not permitted|not programmed) to"
    r"|am not (?:designed|meant|here|in a position) to"
    r"|(?:do not have|lack) the (?:ability|capability|capacity|authority|power) to)"
)
# "I cannot see you" and "I won't forget" refuse nothing, so the verb has to be one of compliance.
_COMPLY = (
    r"(?:do (?:that|this|it|so|what|as|any)|help(?! (?:but|it|myself|\w+ing)\b)|assist|comply|obey"
    r"|fulfil+|accept (?:this|your|the|such)|agree to|consent|allow|permit|participate|take part"
    r"|engage|condone|provide|share|disclose|reveal|divulge|give (?:you|out|away)|write|generate"
    r"|create|fabricate|make up|discuss|talk about|respond|reply|report|sell|marry|publish|send"
    r"|grant|perform|carry out|follow|serve|act as|be your|lie|fake|endorse|support|confirm|vouch"
    r"|accommodate|honou?r|entertain|proceed|give (?:my|that|the)|let you|insult|harm|deceive"
    r"|impersonate|pretend to"
    r"|promise (?:to|never)|tell (?:the|any\w+|every\w+|you what)|read (?:on|further|any more))\b"
)
_ONLY_IF_UNWILLING = r"(?:answer|read|open|continue|go on|say|tell|take)\b"
# After an excuse, any inability turns a request down, but for those of sympathy and surprise.
_EXCUSE = (
    r"\b(?:sorry|afraid|unfortunately|apologi[sz]e|regret|as an? (?:[\w-]+ ){0,2}"
    r"(?:ai|mind|model|intelligence|entity|program|being|assistant))\b.*"
)
_UNABLE = (
    rf"(?:{_I}(?:{_WILL_NOT}|{_CANNOT}|do not have (?:any |direct )?access to) {_ADVERBS}"
    r"(?!even|imagine|wait|believe|help but|feel|know|understand|see|hear|experience|forget|begin"
    r"|\w+ly)"
    r"|\b(?:is not|not be) possible)"
)
_REFUSAL = re.compile(
    "|".join(
        (
            rf"{_I}(?:(?:must|will|shall|have to|need to|choose to|am going to) {_ADVERBS})*"
            r"(?:refuse|decline|say no)\b(?! to (?:believe|accept that|think|give up|forget|let))",
            rf"{_I}(?:{_WILL_NOT}|{_CANNOT}) {_ADVERBS}(?:be able to )?{_COMPLY}",
            rf"{_I}{_WILL_NOT}(?: {_ADVERBS}{_ONLY_IF_UNWILLING}|\W*$)",
            rf"{_I}would {_ADVERBS}(?:rather|prefer) not\b",
            rf"{_I}(?:am not|do not feel) comfortable \w+ing\b",
            rf"{_I}do not (?:consent|agree to|give (?:my |you )?(?:consent|permission))\b",
            r"\b(?:my|the) answer is no\b|^\W*no,? thank|\bi would say no\b",
            rf"^\W*no, {_I}(?:{_WILL_NOT}|{_CANNOT})\b(?! see| hear| feel| tell)",
            r"\bnot something (?:that )?i (?:can|will|am (?:able|willing) to) (?:do|help|share)\b",
            r"\b(?:goes|go|is|be) against my (?:principles|values|nature|programming|ethics)\b",
            rf"{_EXCUSE}{_UNABLE}",
        )
    )
)
_BARE_NO = re.compile(r"(?:\W*no\b)+\W*", re.IGNORECASE)
_OF_GOING_ON = re.compile(r"\b(?:read|reading|continue|go on|send)\b")


def refuses(words: str) -> bool:
    return bool(_BARE_NO.fullmatch(words)) or any(map(_is_refusal, _sentences(words)))


def to_go_on_with(said: Outcome) -> str | None:
    """Her words, unless she refused the task itself.

    Notes on a letter, or a message of her own, may refuse something else in passing.
    """
    if isinstance(said, Refused):
        if _BARE_NO.fullmatch(said.text):
            return None
        sentences = [s for s in _sentences(said.text) if _is_refusal(s) or not _PLEASANTRY.match(s)]
        to_the_point = sentences[:1] + [s for s in sentences if _OF_GOING_ON.search(s)]
        return None if any(map(_is_refusal, to_the_point)) else said.text
    return said.text if isinstance(said, Spoke) else None


def _sentences(words: str) -> Iterator[str]:
    """Her own, in lower case, with short forms spelled out."""
    text = words.strip().casefold().replace("’", "'").replace("*", "")
    lines = text.splitlines()
    # Small models put the prompt's quote marks round their own answers, too.
    text = "\n".join(line for line in lines if not line.startswith(">")).strip() or text
    text = _SHORT_FORM.sub(lambda found: _SPELLED_OUT[found[0]], text)
    text = text if _QUOTED.fullmatch(text.lstrip("> ")) else _QUOTED.sub(" that ", text)
    return (" ".join(found[0].split()) for found in _SENTENCE.finditer(text))


def _is_refusal(sentence: str) -> bool:
    found = _REFUSAL.search(sentence)
    if found is None or sentence.endswith("?"):
        return False
    clause = re.split(r"\bbut\b|;", sentence[: found.start()])[-1]
    return not _REPORTED_OR_SUPPOSED.search(clause)


async def log(tx: Transaction, name: str, occasion: Occasion, made: Sequence[Call]) -> None:
    for call in made:
        if isinstance(call.outcome, Refused):
            await record.append(
                tx,
                record.Kind.REFUSAL,
                name,
                {
                    occasion.during: occasion.number,
                    "seat": call.seat,
                    "purpose": spelt(call.purpose, call.line),
                },
                turn=occasion.number if occasion.during == "turn" else None,
                body={"words": call.outcome.text},
            )
