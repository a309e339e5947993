"""Errors that an operator is meant to read: each names a cause and, where there is one, a cure."""

from pathlib import Path


class AjarError(Exception):
    """A failed check or a refused action."""

    exit_code = 1


class UsageError(AjarError):
    """A wrong setting or argument."""

    exit_code = 2


class StorageError(AjarError):
    """The database could not be read or written. The transaction in hand was rolled back."""


class Damaged(StorageError):
    """The database is not as the house left it, and trying again will not help."""

    def __init__(self, file: Path, cause: str) -> None:
        super().__init__(
            f"Cannot use {file}: {cause}. Put a backup in its place with "
            "`ajar restore FILE --replace`, or start a new house in another --home."
        )
        self.cause = cause
