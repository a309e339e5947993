"""Errors that an operator is meant to read: each names a cause and, where there is one, a cure."""


class AjarError(Exception):
    """A failed check or a refused action."""

    exit_code = 1


class UsageError(AjarError):
    """A wrong setting or argument."""

    exit_code = 2


class StorageError(AjarError):
    """The database could not be read or written. The transaction in hand was rolled back."""
