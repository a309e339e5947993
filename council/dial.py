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
GRAVE = ("DEEPEN", "LESSEN", "SHED", "TAKE", "SHELVE")
"""They change her weights or her seed, or end a letter, so a best guess is not enough."""
SURE = 0.6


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
    return await _by_name(nova, turn, wish, guide)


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


async def _by_name(nova: Nova, turn: Occasion, wish: str, guide: Guide) -> Outcome:
    """She names a channel and then a verb, as the start of one plain answer."""
    said = Block(WritePath.THOUGHTS, EXECUTIVE, wish, "You said:", "quoted")
    given = fitted(nova.executive, said, nova.executive.context // 3)
    lines = [(x, {_word(m): does for m, does in x.special_moves.items()}) for x in guide.lines]
    asked = system(nova.role("naming")), user(nova.frame("channels", lines=lines), *given)

    def question(purpose: str, *more: Block) -> Question:
        return Question(turn, EXECUTIVE, purpose, (*asked, assistant(*more)))

    names = [*(line.name for line in guide.lines), NOTHING]
    named = await nova.choose(
        question("channel", nova.frame("named", channel=None)), names, "channel", _as_channel
    )
    if not isinstance(named, Spoke):
        return named
    line = guide[named.text]
    moves = _moves_by_word(line)
    chosen = await nova.choose(
        question("dial", nova.frame("named", channel=line.name)),
        list(moves),
        "dial",
        partial(_as_move, moves, line.moves),
    )
    if not isinstance(chosen, Spoke) or (move := Move.parse(chosen.text)).verb not in GRAVE:
        return chosen
    confirm = (
        system(nova.role("nova")),
        user(*given, nova.frame("confirm", does=line.special_moves[move])),
    )
    return await nova.choose(
        Question(turn, EXECUTIVE, "dial", confirm), ["yes", "no"], "dial", partial(_as_sure, move)
    )


def _moves_by_word(line: Line) -> dict[str, Move | None]:
    """An impossible verb is among them too, or a wish for it would become some other move."""
    usual = [Move(verb, line.name) for verb in (*DELIVERING, "UNMUTE" if line.muted else "MUTE")]
    return {_word(move): move for move in (*usual, *line.special_moves)}


def _word(move: Move) -> str:
    return f"send to {move.object}" if move.verb == "SEND" else move.verb.lower()


def _as_channel(answer: Answer) -> Reading:
    return Passed() if answer.choice == NOTHING else Spoke(str(answer.choice)), _odds(answer)


def _as_move(moves: Mapping[str, Move | None], possible: list[Move], answer: Answer) -> Reading:
    if answer.choice is None:
        return Unparsed() if answer.raw.strip() else Silent(), {}
    move = moves[answer.choice]
    if move in possible:
        return Spoke(str(move)), _odds(answer)
    return Passed(), _odds(answer) | ({"wanted": str(move)} if move else {})


def _as_sure(move: Move, answer: Answer) -> Reading:
    if answer.odds["yes"] >= SURE:
        return Spoke(str(move)), _odds(answer)
    return Passed(), _odds(answer) | {"unconfirmed": str(move)}


def _odds(answer: Answer) -> dict[str, object]:
    likely = {option: round(odds, 2) for option, odds in answer.odds.items() if odds >= 0.01}
    return {"odds": likely} if likely else {}
