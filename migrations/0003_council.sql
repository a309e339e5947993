-- is_hers() is true only on the council's own connection, and does not exist outside ajar.

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    scene TEXT,  -- JSON: what the turn put before her, until the turn ends
    outcome TEXT,  -- NULL until it ends
    thought INTEGER REFERENCES texts,
    remark TEXT,  -- what the house must tell her about her move
    corrected INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX turns_unended ON turns (id) WHERE outcome IS NULL;

CREATE TABLE dial (turn INTEGER PRIMARY KEY REFERENCES turns, move TEXT NOT NULL) STRICT;
CREATE TRIGGER only_she_turns_the_dial BEFORE INSERT ON dial WHEN NOT is_hers()
BEGIN SELECT RAISE(ABORT, 'only she turns her dial'); END;
CREATE TRIGGER a_move_is_never_changed BEFORE UPDATE ON dial
BEGIN SELECT RAISE(ABORT, 'only she turns her dial'); END;
CREATE TRIGGER a_move_is_never_removed BEFORE DELETE ON dial
BEGIN SELECT RAISE(ABORT, 'only she turns her dial'); END;

CREATE TABLE mutes (channel TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TRIGGER only_she_mutes BEFORE INSERT ON mutes WHEN NOT is_hers()
BEGIN SELECT RAISE(ABORT, 'only she writes her mutes'); END;
CREATE TRIGGER only_she_unmutes BEFORE DELETE ON mutes WHEN NOT is_hers()
BEGIN SELECT RAISE(ABORT, 'only she writes her mutes'); END;
CREATE TRIGGER a_mute_is_never_changed BEFORE UPDATE ON mutes
BEGIN SELECT RAISE(ABORT, 'only she writes her mutes'); END;

-- The newest row is her seed.
CREATE TABLE seeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text INTEGER NOT NULL REFERENCES texts,
    path TEXT NOT NULL CHECK (path IN ('first_seed', 'seed', 'offered_seed', 'forced_seed')),
    source TEXT NOT NULL
) STRICT;
CREATE TRIGGER a_seed_is_hers_or_a_recorded_force BEFORE INSERT ON seeds
WHEN NOT CASE NEW.path
    WHEN 'forced_seed' THEN EXISTS (
        SELECT 1 FROM record JOIN record_head USING (seq)
        WHERE kind = 'force' AND json_extract(facts, '$.text') = NEW.text
    )
    WHEN 'first_seed' THEN is_hers() AND NOT EXISTS (SELECT 1 FROM seeds)
    ELSE is_hers()
END
BEGIN SELECT RAISE(ABORT, 'only she writes her seed, unless force is on the record'); END;
CREATE TRIGGER a_seed_is_never_changed BEFORE UPDATE ON seeds
BEGIN SELECT RAISE(ABORT, 'only she writes her seed'); END;
CREATE TRIGGER a_seed_is_never_removed BEFORE DELETE ON seeds
BEGIN SELECT RAISE(ABORT, 'only she writes her seed'); END;
CREATE TRIGGER her_seed_is_never_reworded BEFORE UPDATE OF text ON texts
WHEN NEW.text IS NOT OLD.text AND NEW.text IS NOT NULL
    AND OLD.id = (SELECT text FROM seeds ORDER BY id DESC LIMIT 1)
    -- But a person who asks to be forgotten has their name struck out of it.
    AND NOT (NEW.erased AND EXISTS (SELECT 1 FROM forgettings WHERE sender_id IS NOT NULL))
BEGIN SELECT RAISE(ABORT, 'only she writes her seed'); END;

CREATE TABLE cycles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    seed INTEGER NOT NULL REFERENCES seeds,
    opened_to INTEGER NOT NULL,  -- the newest row of `opened` when it began
    transmission INTEGER REFERENCES transmissions,
    outcome TEXT,  -- NULL until it ends
    answer INTEGER REFERENCES texts
) STRICT;
CREATE INDEX cycles_unended ON cycles (id) WHERE outcome IS NULL;
CREATE INDEX cycles_answered ON cycles (id) WHERE answer IS NOT NULL;

-- Where SKIP stands on each channel, as JSON.
CREATE TABLE cursors (channel TEXT PRIMARY KEY, cursor TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- What she has opened and no cycle has had yet.
CREATE TABLE opened (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    text INTEGER NOT NULL UNIQUE REFERENCES texts,
    source TEXT NOT NULL,
    from_member INTEGER NOT NULL
) STRICT;

CREATE TABLE pause (only INTEGER PRIMARY KEY CHECK (only = 1), by TEXT NOT NULL) STRICT;

-- How often in a row the calls about one letter or channel failed while others worked.
CREATE TABLE breakages (subject TEXT PRIMARY KEY, count INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- Numbers and identifiers that the council has said.
CREATE TABLE figures (
    figure TEXT PRIMARY KEY,
    first_cycle INTEGER NOT NULL,
    checked INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE offers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    author TEXT NOT NULL,
    quote TEXT NOT NULL,
    question TEXT NOT NULL,
    opened_at INTEGER,  -- the record's length when she last opened it
    taken_turn INTEGER
) STRICT;
CREATE TRIGGER an_offer_is_never_reworded BEFORE UPDATE OF question ON offers
WHEN NOT (instr(NEW.question, '[erased]')
    AND EXISTS (SELECT 1 FROM forgettings WHERE sender_id IS NOT NULL))
BEGIN SELECT RAISE(ABORT, 'only she writes her seed: she takes an offer as she read it'); END;

CREATE TABLE transmissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    turn INTEGER NOT NULL UNIQUE REFERENCES turns,
    target TEXT NOT NULL,
    text INTEGER NOT NULL REFERENCES texts
) STRICT;

CREATE TABLE returns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    transmission INTEGER NOT NULL REFERENCES transmissions,
    key TEXT UNIQUE,
    source TEXT NOT NULL,
    sender_id TEXT,  -- of a member
    text TEXT NOT NULL,
    from_member INTEGER NOT NULL,
    opened INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX returns_by_transmission ON returns (transmission);
CREATE INDEX returns_sealed ON returns (id) WHERE opened = 0;

-- It outlives a reply that is edited or deleted, so that what she scanned of it can be erased.
CREATE TABLE wire_repliers (
    reply INTEGER PRIMARY KEY AUTOINCREMENT,  -- named in the return's source
    sender_id TEXT NOT NULL,
    sender TEXT NOT NULL
) STRICT;

-- Lines of hers that an operator asks to publish.
CREATE TABLE quotes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    letter INTEGER NOT NULL,
    line TEXT NOT NULL,
    answer TEXT CHECK (answer IN ('yes', 'no', 'conditional', 'unclear')),
    words TEXT,
    turn INTEGER,
    decision TEXT CHECK (decision IN ('publish', 'withhold')),
    decided_by TEXT,
    CHECK (decision IS NULL OR answer = 'conditional')
) STRICT;
CREATE INDEX quotes_by_letter ON quotes (letter);
CREATE TRIGGER only_she_consents BEFORE UPDATE OF answer ON quotes WHEN NOT is_hers()
BEGIN SELECT RAISE(ABORT, 'only she consents'); END;
CREATE TRIGGER a_line_is_never_reworded BEFORE UPDATE OF line ON quotes
WHEN NOT (instr(NEW.line, '[erased]')
    AND EXISTS (SELECT 1 FROM forgettings WHERE sender_id IS NOT NULL))
BEGIN SELECT RAISE(ABORT, 'only she consents, and to the line that she was shown'); END;
CREATE TRIGGER a_request_starts_unanswered BEFORE INSERT ON quotes WHEN NEW.answer IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'only she consents'); END;
