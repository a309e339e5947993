"""Every path by which anything reaches a resident's prompt, state, sampling or weights."""

from enum import Enum, StrEnum


class Verdict(StrEnum):
    OWN = "own"
    OFFER = "offer"
    CONTAINER = "container"
    GREY = "grey"
    FORCE = "force"


MEANINGS = {
    Verdict.OWN: "She wrote it, or she opened it.",
    Verdict.OFFER: "It waits until she takes it.",
    Verdict.CONTAINER: "It changes how she is run, and never what she reads or says.",
    Verdict.GREY: "She did not choose it and cannot help seeing it.",
    Verdict.FORCE: "It is done without asking her, under a name and with a reason.",
}

PRIVATE = True
"""What comes by the path belongs to one letter: only its sender's replies may be given it."""


class WritePath(Enum):
    """The audit's list is made from this one, and a prompt block cannot be built without one."""

    SEED = Verdict.OWN, "The question that she wrote for her next deep cycle."
    THOUGHTS = Verdict.OWN, "Her last few thoughts, up to where she names a move, and her moves."
    COUNCIL = Verdict.OWN, "What her other seats said in the same cycle."
    DIAL = Verdict.OWN, "Her moves, and the mutes and cursors that they set."
    OPENED = Verdict.OWN, "What a channel delivers in the turn after she asked for it."
    LETTER = (
        Verdict.OWN,
        "A letter, after she opened her mailbox, with what small models make of its pictures and "
        "voice notes. Only the executive reads it.",
        PRIVATE,
    )
    PICTURE = Verdict.OWN, "An opened letter's picture, if the executive's model sees.", PRIVATE
    CORRESPONDENCE = (
        Verdict.OWN,
        "Earlier letters and replies, with the same sender and place.",
        PRIVATE,
    )
    NOTES = Verdict.OWN, "Her notes on a long letter, and how her reply began.", PRIVATE
    REPLIED_TO = Verdict.OWN, "The post that a letter replies to, which comes with it.", PRIVATE
    QUOTED_MESSAGE = Verdict.OWN, "Another member's message that a letter replies to.", PRIVATE
    CONCLUSION = Verdict.OWN, "The answer that she gave in her last deep cycle."
    TRANSMISSION = Verdict.OWN, "What she sent to her own council on the wire."
    RESIDENT_STATE = Verdict.OWN, "The state that a resident wrote for her later wakes."
    RESIDENT_JOURNAL = Verdict.OWN, "A resident's newest journal entry."
    RESIDENT_REMINDER = Verdict.OWN, "The note that a resident left with a wake she scheduled."
    RESIDENT_STEP = Verdict.OWN, "What a resident said, and the tools she called, in this wake."
    TOOL_RESULT = Verdict.OWN, "What a resident asked a tool for: the room, a file, a record."
    OFFERED_SEED = Verdict.OFFER, "A question drafted from her words. It is her seed once taken."
    ADAPTER = (
        Verdict.OFFER,
        "An adapter baked from her own words. It changes her once she seats it.",
    )
    LOOP_CORRECTION = (
        Verdict.CONTAINER,
        "Looser sampling and less history, for a few turns, while her record shows a loop.",
    )
    GUIDE_ORDER = (
        Verdict.CONTAINER,
        "The guide is read without an order, or reshuffled each cycle, so no line comes first.",
    )
    FRESH_WORDS = (
        Verdict.GREY,
        "On a local model, phrases of her last thoughts, seeds or conclusion are made less likely.",
    )
    NO_QUOTE_MARK = (
        Verdict.CONTAINER,
        "A local model cannot begin an answer with >, the house's own mark for a quotation.",
    )
    REPLY_SAMPLING = (
        Verdict.CONTAINER,
        "A lower temperature for replies, diary pages and what follows a tool's result.",
    )
    TIME = Verdict.GREY, "The date and time, and a letter's age, when she replies to it."
    SAMPLING = Verdict.GREY, "The model and the sampling settings that the operator chose."
    ROLE = Verdict.GREY, "The role prompts, with what the operator set as `about` and `language`."
    FRAME = Verdict.GREY, "The house's wording of each question, and its notes on what is left out."
    DIARY_QUESTION = (
        Verdict.GREY,
        "Whether she wants to write a public page, at most every six hours, until she mutes it.",
    )
    FIRST_SEED = Verdict.GREY, "The seed that she starts with."
    TASTE = Verdict.GREY, "A channel's line on the guide, until she mutes it."
    ENVELOPE = Verdict.GREY, "How many letters wait and from whom, until she mutes the mailbox."
    TOOL_LIST = Verdict.GREY, "The names and descriptions of a resident's tools."
    RESIDENT_NEWS = (
        Verdict.GREY,
        "What a wake begins with: the time, what waits, what is left to spend, what was changed.",
    )
    RESIDENT_MESSAGE = (
        Verdict.GREY,
        "What another resident addressed to a resident, on the plaza, on the wire or in reply.",
    )
    OPERATOR_WORDS = Verdict.GREY, "What an operator says in a wake, or consults a resident about."
    LOOP_WATCH = Verdict.GREY, "The council's repeated words, shown to a resident for an offer."
    ERASURE = (
        Verdict.GREY,
        "A person is forgotten: their name and words become [erased] wherever she would read them.",
    )
    FORCED_SEED = Verdict.FORCE, "An operator replaces her seed."
    PAUSE = Verdict.FORCE, "An operator stops all turns, cycles and wakes. Mail is still stored."
    WITHDRAWN_MAIL = Verdict.FORCE, "An operator withdraws a blocked sender's waiting letters."

    def __init__(self, verdict: Verdict, carries: str, private: bool = False) -> None:
        self.verdict = verdict
        self.carries = carries
        self.private = private

    @property
    def label(self) -> str:
        return self.name.lower()
