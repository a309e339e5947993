"""Turns what she said she wants into one of the moves that are possible now."""

from collections.abc import Mapping
from functools import partial

from council.fitting import fitted, room_beside
from council.guide import Guide, Line
from council.moves import DELIVERING, PASS, Move
from council.nova import Nova, note
from council.seats import EXECUTIVE
from engines.caller import Reading
from engines.engine import Answer
from house.calls import Occasion, Question
from house.outcomes import Fault, Outcome, Passed, Silent, Spoke, Unparsed, words_of
from house.paths import WritePath
from house.prompt import Block, Prompt, assistant, system, user

NOTHING = "none"


async def turn_dial(
    nova: Nova, turn: Occasion, prompt: Prompt, thought: Outcome, guide: Guide
) -> Outcome:
    """`Spoke` with the move's text, `Passed`, or how the asking failed."""
    wish = words_of(thought)
    if isinstance(thought, Fault | Passed):
        return thought
    if not nova.executive.weighs:
        return await _from_a_list(nova, turn, prompt, wish, guide)
    if wish is None:
        return thought  # odds on no wish would be the wording's, and not hers
    said = Block(WritePath.THOUGHTS, EXECUTIVE, wish, "You said:", "quoted")
    given = fitted(nova.executive, said, nova.executive.context // 3)
    named = await _name_channel(nova, turn, given, guide)
    if not isinstance(named, Spoke):
        return named
    return await _name_verb(nova, turn, given, guide[named.text])


async def _from_a_list(
    nova: Nova, turn: Occasion, prompt: Prompt, wish: str | None, guide: Guide
) -> Outcome:
    """One question, for a server. Its choice is taken as it stands."""
    engine = nova.executive
    special = {move: does for line in guide.lines for move, does in line.special_moves.items()}
    ask = user(nova.frame("dial", special=special))
    room = room_beside(engine, (*prompt, ask)) + engine.context // 5
    said = Block(WritePath.THOUGHTS, EXECUTIVE, wish) if wish else note("(nothing)")
    asked = (*prompt, assistant(*fitted(engine, said, room)), ask)
    moves = {PASS: None} | {str(move): move for move in guide.moves}
    question = Question(turn, EXECUTIVE, "dial", asked)
    return await nova.choose(question, list(moves), "dial", partial(_as_move, moves, guide.moves))


async def _name_channel(nova: Nova, turn: Occasion, given: list[Block], guide: Guide) -> Outcome:
    names = [line.name for line in guide.lines]
    prompt = (
        system(nova.role("naming")),
        user(nova.frame("name_channel", lines=guide.lines), *given, nova.frame("which_channel")),
        assistant(nova.frame("channel_is")),
    )
    question = Question(turn, EXECUTIVE, "channel", prompt)
    return await nova.choose(question, [*names, NOTHING], "channel", _as_channel)


async def _name_verb(nova: Nova, turn: Occasion, given: list[Block], line: Line) -> Outcome:
    special = {
        move.object if move.verb == "SEND" else move.verb.lower(): move
        for move in line.special_moves
    }
    usual = (*DELIVERING, "UNMUTE" if line.muted else "MUTE")
    moves = {verb.lower(): Move(verb, line.name) for verb in usual} | special | {"leave": None}
    meanings = {word: line.special_moves[move] for word, move in special.items()}
    prompt = (
        system(nova.role("naming")),
        user(
            nova.frame("name_verb"),
            *given,
            nova.frame("which_verb", line=line, special=meanings, words=list(moves)),
        ),
        assistant(nova.frame("verb_is")),
    )
    question = Question(turn, EXECUTIVE, "dial", prompt)
    return await nova.choose(question, list(moves), "dial", partial(_as_move, moves, line.moves))


def _as_channel(answer: Answer) -> Reading:
    return Passed() if answer.choice == NOTHING else Spoke(str(answer.choice)), _odds(answer)


def _as_move(moves: Mapping[str, Move | None], possible: list[Move], answer: Answer) -> Reading:
    if answer.choice is None:
        return Unparsed() if answer.raw.strip() else Silent(), {}
    move = moves[answer.choice]
    if move in possible:
        return Spoke(str(move)), _odds(answer)
    return Passed(), _odds(answer) | ({"wanted": str(move)} if move else {})


def _odds(answer: Answer) -> dict[str, object]:
    likely = {option: round(odds, 2) for option, odds in answer.odds.items() if odds >= 0.01}
    return {"odds": likely} if likely else {}
