"""The database's format, as numbered SQL files. A released file is never edited."""
