"""Her choice in a turn: a verb and a channel. `PASS` is the lack of one."""

from dataclasses import dataclass

PASS = "PASS"
MAILBOX = "mailbox"
HISTORY = "history"
WIRE = "wire"
DELIVERING = ("OPEN", "SCAN", "SKIP")


@dataclass(frozen=True)
class Move:
    verb: str
    object: str

    @classmethod
    def parse(cls, text: str) -> "Move":
        verb, _, object_ = text.partition(" ")
        return cls(verb, object_)

    @property
    def channel(self) -> str:
        """`SEND` names where it goes, and not the channel that it belongs to."""
        return WIRE if self.verb == "SEND" else self.object

    @property
    def reads_mail(self) -> bool:
        return self.channel == MAILBOX and self.verb in ("OPEN", "SKIP")

    def __str__(self) -> str:
        return f"{self.verb} {self.object}"
