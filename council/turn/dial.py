"""Turns what she said she wants into one of the moves that are possible now."""

from functools import partial

from ajar.council.nova import Nova
from ajar.council.seats import EXECUTIVE
from ajar.council.turn.guide import Guide
from ajar.council.turn.moves import PASS, Move
from ajar.council.turn.naming import Naming
from ajar.engines import caller
from ajar.engines.caller import Reading
from ajar.engines.engine import Answer
from ajar.engines.fitting import fitted, room_beside
from ajar.house.audit.calls import Occasion, Question
from ajar.house.audit.outcomes import Fault, Outcome, Passed, Silent, Spoke, Unparsed, words_of
from ajar.house.audit.purposes import Purpose
from ajar.house.prompts.prompt import Block, Prompt, assistant, note, system, user
from ajar.house.prompts.write_paths import WritePath

GRAVE = ("DEEPEN", "LESSEN", "SHED", "TAKE", "SHELVE", "MUTE")
"""They change her weights or her seed, end a letter or shut a door, so a guess is not enough."""


async def turn_dial(
    nova: Nova,
    turn: Occasion,
    prompt: Prompt,
    thought: Outcome,
    guide: Guide,
    *,
    proven: bool,
    had: Move | None = None,
) -> Outcome:
    """`Spoke` with the move's text, `Passed`, or how the asking failed.

    Unless the model is `proven`, no grave move is inferred from its odds. `had` is the move whose
    delivery she has just read.
    """
    wish = words_of(thought)
    if isinstance(thought, Fault | Passed):
        return thought
    if not nova.executive.weighs:
        return await _from_a_list(nova, turn, prompt, wish, guide)
    if wish is None:
        return thought  # odds on no wish would be the wording's, and not hers
    naming = Naming(nova, guide, wish)
    question = Question(turn, EXECUTIVE, Purpose.DIAL, naming.prompt)
    read = partial(_as_move, guide, held=() if proven else GRAVE)
    named = await caller.call(nova.db, nova.seats[EXECUTIVE], question, naming.answer, read)
    if isinstance(named, Spoke) and (move := Move.parse(named.text)).verb in GRAVE:
        line = guide[move.channel]
        does = line.special_moves.get(move) or nova.templates("mute", line=line)
        return await _confirm(nova, turn, wish, move, does)
    if had and had.verb == "OPEN" and not had.reads_mail and named == Spoke(str(had)):
        # Speaking of what she has just read is easily taken for asking for it again.
        return await _confirm(nova, turn, wish, had, f"open the {had.channel} channel")
    return named


async def _from_a_list(
    nova: Nova, turn: Occasion, prompt: Prompt, wish: str | None, guide: Guide
) -> Outcome:
    """One question, for a server. Its choice is taken as it stands.

    Worked examples go with it, and then her turn's prompt too, as far as there is room.
    """
    engine = nova.executive
    special = {move: does for line in guide.lines for move, does in line.special_moves.items()}
    ask = user(nova.frame("dial", special=special))
    room = room_beside(engine, (*prompt, ask)) + engine.context // 5
    said = Block(WritePath.THOUGHTS, EXECUTIVE, wish) if wish else note("(nothing)")
    bare = (*prompt, assistant(*fitted(engine, said, room)), ask)
    taught = map(Naming(nova, guide, wish).in_json, (prompt, ())) if wish else ()
    asked = next((one for one in taught if room_beside(engine, one) >= 0), bare)
    question = Question(turn, EXECUTIVE, Purpose.DIAL, asked)
    options = [PASS, *map(str, guide.moves)]
    return await nova.choose(question, options, "dial", partial(_as_move, guide))


async def _confirm(nova: Nova, turn: Occasion, wish: str, move: Move, does: str) -> Outcome:
    """A second reading of the same words. Without examples, a small model says no to all."""
    said = Block(WritePath.THOUGHTS, EXECUTIVE, wish, form="quoted")
    given = fitted(nova.executive, said, nova.executive.context // 2)
    prompt = (
        system(nova.role("confirming")),
        *nova.examples("confirm_examples"),
        user(*given, nova.frame("confirm", does=does)),
    )
    question = Question(turn, EXECUTIVE, Purpose.DIAL, prompt)
    return await nova.choose(question, ("no", "yes"), "dial", partial(_as_sure, move))


def _as_move(guide: Guide, answer: Answer, held: tuple[str, ...] = ()) -> Reading:
    if answer.choice is None:
        return Unparsed() if answer.raw.strip() else Silent(), {}
    if answer.choice == PASS:
        return Passed(), _odds(answer)
    if (move := Move.parse(answer.choice)) not in guide.moves:
        return Passed(), _odds(answer) | {"wanted": answer.choice}
    if move.verb in held:
        return Passed(), _odds(answer) | {"unproven": answer.choice}
    return Spoke(answer.choice), _odds(answer)


def _as_sure(move: Move, answer: Answer) -> Reading:
    if answer.choice == "yes":
        return Spoke(str(move)), _odds(answer)
    return Passed(), _odds(answer) | {"unconfirmed": str(move)}


def _odds(answer: Answer) -> dict[str, object]:
    likely = {option: round(odds, 2) for option, odds in answer.odds.items() if odds >= 0.01}
    return {"odds": likely} if likely else {}
