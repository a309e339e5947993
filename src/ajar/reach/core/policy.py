"""What may be inspected, what may be sent, and what a part of the route may do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase, translate

# Names of files and folders that no allowlist can admit.
_NEVER = (
    *(".*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.tfvars", "*.tfstate*"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *("secrets", "secrets.*", "credentials", "credentials.*"),
    *("*.db", "*.db-*", "*.db.*", "*.sqlite*"),
    *("logs", "*.log", "*.log.*", "nohup.out"),
)
_NEVER_PATTERN = re.compile("|".join(map(translate, _NEVER)), re.IGNORECASE)


class Power(StrEnum):
    READ = "read files"
    GENERATE = "generate"
    WRITE = "write"
    SHELL = "shell"
    GIT = "git"
    MEMORY = "memory"
    OUTSIDE_ACTION = "outside action"


NEVER_GRANTED = (Power.WRITE, Power.SHELL, Power.GIT, Power.MEMORY, Power.OUTSIDE_ACTION)


@dataclass(frozen=True)
class Declaration:
    """What one provider or tool can do. It cannot do whatever it leaves out."""

    name: str
    can: tuple[Power, ...]

    @property
    def cannot(self) -> tuple[Power, ...]:
        return tuple(power for power in Power if power not in self.can)


@dataclass(frozen=True)
class Scope:
    """The files of one search. Paths are relative to `root`, with `/` between names."""

    root: str
    inspect: tuple[str, ...]
    send: tuple[str, ...]
    max_characters: int

    def may_enter(self, folder: str) -> bool:
        """Whether anything below `folder` could be inspected."""
        names = folder.split("/")
        return not _never(names) and any(
            any(rest for rest in _remainders(pattern, names)) for pattern in self.inspect
        )

    def may_inspect(self, path: str) -> bool:
        names = path.split("/")
        return not _never(names) and _listed(self.inspect, names)

    def may_send(self, path: str) -> bool:
        return self.may_inspect(path) and _listed(self.send, path.split("/"))


def _never(names: Sequence[str]) -> bool:
    return any(map(_NEVER_PATTERN.match, names))


def _listed(patterns: Sequence[str], names: Sequence[str]) -> bool:
    return any(() in _remainders(pattern, names) for pattern in patterns)


def _remainders(pattern: str, names: Sequence[str]) -> set[tuple[str, ...]]:
    """What can be left of a glob once `names` are matched against its start."""
    steps = tuple(pattern.split("/"))
    remainders = {(*steps, "*") if steps[-1] == "**" else steps}
    for name in names:
        before, remainders = remainders, set()
        for rest in filter(None, before):
            while rest[0] == "**":
                remainders.add(rest)
                rest = rest[1:]
            if fnmatchcase(name, rest[0]):
                remainders.add(rest[1:])
    return remainders
