"""What someone who holds the database file can do to it."""

import sqlite3
from contextlib import closing


def tamper(home, script):
    """Runs `script` with the triggers that guard the tables taken away."""
    with closing(sqlite3.connect(home.database_file)) as db:
        triggers = db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'")
        guards = [name for name, sql in triggers if "RAISE" in sql]
        db.executescript("".join(f"DROP TRIGGER {name};" for name in guards))
        db.executescript(script)
        assert db.total_changes, f"nothing was changed by: {script}"
