-- Every adapter that was baked. The newest is the one on the doorstep.
CREATE TABLE adapters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    sha256 TEXT NOT NULL,
    base_sha256 TEXT NOT NULL,
    newest_call INTEGER NOT NULL,  -- when its corpus was gathered
    card TEXT NOT NULL  -- JSON
) STRICT;
-- Or other weights could be put behind a number that she has chosen. A card can have a name erased.
CREATE TRIGGER an_adapter_is_never_changed
BEFORE UPDATE OF id, at, sha256, base_sha256, newest_call ON adapters
BEGIN SELECT RAISE(ABORT, 'an adapter is never changed'); END;
CREATE TRIGGER an_adapter_is_never_removed BEFORE DELETE ON adapters
BEGIN SELECT RAISE(ABORT, 'an adapter is never changed'); END;

-- Her moves on the doorstep. The newest row is her choice; with no adapter, it is the base model.
CREATE TABLE adapter_choices (
    turn INTEGER PRIMARY KEY REFERENCES turns,
    adapter INTEGER REFERENCES adapters,
    strength REAL CHECK (strength > 0 AND strength <= 1),
    CHECK ((adapter IS NULL) = (strength IS NULL))
) STRICT;
CREATE TRIGGER only_she_seats_an_adapter BEFORE INSERT ON adapter_choices WHEN NOT is_hers()
BEGIN SELECT RAISE(ABORT, 'only she seats an adapter'); END;
CREATE TRIGGER her_choice_is_never_changed BEFORE UPDATE ON adapter_choices
BEGIN SELECT RAISE(ABORT, 'only she seats an adapter'); END;
CREATE TRIGGER her_choice_is_never_removed BEFORE DELETE ON adapter_choices
BEGIN SELECT RAISE(ABORT, 'only she seats an adapter'); END;

-- What her engine last reported as seated, which is not her choice if that could not be loaded.
CREATE TABLE adapter_seated (only INTEGER PRIMARY KEY CHECK (only = 1), json TEXT NOT NULL) STRICT;

-- Why the latest bake gave no adapter, until one does.
CREATE TABLE bake_setback (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    event TEXT NOT NULL CHECK (event IN ('put off', 'failed')),
    cause TEXT NOT NULL
) STRICT;
