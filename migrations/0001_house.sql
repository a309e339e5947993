-- `record`, `blocks` and `calls` are views, and whatever reads them needs nothing else. Their rows
-- are written to the tables named packed_*, which hold once what many rows have in common.

-- An entry's facts, with char(1) and char(2) for two of its numbers and char(3) for its seal.
CREATE TABLE packed_facts (id INTEGER PRIMARY KEY, pattern TEXT NOT NULL UNIQUE) STRICT;

CREATE TABLE packed_record (
    seq INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT NOT NULL,
    turn INTEGER,
    facts INTEGER NOT NULL REFERENCES packed_facts,
    first_number INTEGER,
    second_number INTEGER,
    seal BLOB,
    body_digest TEXT,
    hash BLOB NOT NULL
) STRICT;
CREATE INDEX record_by_kind ON packed_record (kind);
CREATE INDEX record_by_turn ON packed_record (turn) WHERE turn IS NOT NULL;

-- The record. Each hash covers its row and the hash before it.
CREATE VIEW record AS SELECT
    seq, at, kind, actor, turn,
    replace(replace(replace(
        (SELECT pattern FROM packed_facts WHERE id = facts),
        char(1), coalesce(first_number, '')),
        char(2), coalesce(second_number, '')),
        char(3), lower(hex(seal))
    ) AS facts,
    body_digest, lower(hex(hash)) AS hash
FROM packed_record;

CREATE TRIGGER record_is_never_changed BEFORE UPDATE ON packed_record
BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER record_is_never_shortened BEFORE DELETE ON packed_record
BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER facts_are_never_changed BEFORE UPDATE ON packed_facts
BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;
CREATE TRIGGER facts_are_never_removed BEFORE DELETE ON packed_facts
BEGIN SELECT RAISE(ABORT, 'the record is append-only'); END;

-- Kept apart from the chain, so that the loss of its newest rows shows.
CREATE TABLE record_head (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    seq INTEGER NOT NULL,
    hash TEXT NOT NULL
) STRICT;
CREATE TRIGGER record_moves_its_head AFTER INSERT ON packed_record
BEGIN INSERT OR REPLACE INTO record_head VALUES (1, NEW.seq, lower(hex(NEW.hash))); END;

-- Kept apart from the chain, so that a person's words can be erased from them.
CREATE TABLE record_bodies (
    seq INTEGER PRIMARY KEY REFERENCES packed_record,
    salt TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE alarms (
    id INTEGER PRIMARY KEY,
    cause TEXT NOT NULL,
    message TEXT NOT NULL,
    at REAL NOT NULL,
    cleared_at REAL,
    told INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX alarms_sounding ON alarms (cause) WHERE cleared_at IS NULL;
CREATE INDEX alarms_untold ON alarms (id) WHERE told = 0;

-- Every text that was in a prompt or came out of a model, once, with how it first entered.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL,  -- once erased, the salted mark by which seals know the original
    salt BLOB NOT NULL,
    erased INTEGER NOT NULL DEFAULT 0,
    letter INTEGER,  -- a letter's texts are its own, so that erasing them touches nobody else
    text TEXT,  -- NULL once erased whole
    at REAL NOT NULL,
    author TEXT NOT NULL,
    path TEXT,  -- the write path by which it entered; NULL for what a call gave back
    call INTEGER
) STRICT;
CREATE INDEX texts_by_digest ON texts (substr(digest, 1, 4));
CREATE INDEX texts_by_letter ON texts (letter) WHERE letter IS NOT NULL;
CREATE VIRTUAL TABLE texts_index USING fts5 (
    text, content = texts, content_rowid = id, columnsize = 0
);
CREATE TRIGGER texts_are_indexed AFTER INSERT ON texts
BEGIN INSERT INTO texts_index (rowid, text) VALUES (NEW.id, NEW.text); END;
CREATE TRIGGER erased_texts_are_unindexed AFTER UPDATE OF text ON texts
BEGIN
    INSERT INTO texts_index (texts_index, rowid, text) VALUES ('delete', OLD.id, OLD.text);
    INSERT INTO texts_index (rowid, text) VALUES (NEW.id, NEW.text);
END;

-- Filled from the declarations in house/paths.py. A block can name no other path.
CREATE TABLE write_paths (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- All of a block but its text.
CREATE TABLE packed_labels (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL REFERENCES write_paths,
    source TEXT NOT NULL,
    lead TEXT NOT NULL,
    form TEXT NOT NULL CHECK (form IN ('plain', 'quoted', 'unordered')),
    from_member INTEGER NOT NULL,
    checksum INTEGER NOT NULL  -- of the five above, which an index would hold a second time
) STRICT;
CREATE INDEX labels_by_checksum ON packed_labels (checksum);

CREATE TABLE packed_blocks (
    id INTEGER PRIMARY KEY,
    text INTEGER NOT NULL REFERENCES texts,
    label INTEGER NOT NULL REFERENCES packed_labels
) STRICT;
CREATE INDEX blocks_by_text ON packed_blocks (text, label);

CREATE VIEW blocks AS
SELECT packed_blocks.id, text, path, source, lead, form, from_member, checksum
FROM packed_blocks CROSS JOIN packed_labels ON packed_labels.id = label;

-- The messages that prompts begin with, as far as they are wholly the house's wording.
-- A layout is JSON: [[role, [block id, ...]], ...]
CREATE TABLE openings (id INTEGER PRIMARY KEY, layout TEXT NOT NULL UNIQUE) STRICT;

-- What ran: engine, model, adapter and sampling, as JSON.
CREATE TABLE provenances (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE) STRICT;

-- Who is called, and for what.
CREATE TABLE packed_errands (
    id INTEGER PRIMARY KEY,
    during TEXT NOT NULL CHECK (during IN ('turn', 'cycle', 'wake')),
    seat TEXT NOT NULL,
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    UNIQUE (during, seat, model, purpose)
) STRICT;

-- The row is committed with its prompt and ended with its outcome.
CREATE TABLE packed_calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    errand INTEGER NOT NULL REFERENCES packed_errands,
    number INTEGER NOT NULL,
    subject TEXT,
    heard_member INTEGER NOT NULL,  -- a block of the prompt is from a member
    opening INTEGER NOT NULL REFERENCES openings,
    prompt BLOB NOT NULL,  -- the layout of the rest of it, as house/layouts.py packs it
    outcome TEXT CHECK (outcome IN ('spoke', 'passed', 'refused', 'silent', 'unparsed', 'fault')),
    raw INTEGER REFERENCES texts,
    words INTEGER REFERENCES texts,  -- what she said: the raw output less any markers round it
    cause INTEGER REFERENCES texts,  -- of a fault
    centiseconds INTEGER,
    prompt_tokens INTEGER,
    reused_tokens INTEGER,
    output_tokens INTEGER,
    detail TEXT,  -- JSON: any more than those four, such as odds
    provenance INTEGER REFERENCES provenances,
    CHECK ((words IS NOT NULL) = (outcome IS 'spoke' OR outcome IS 'refused'))
) STRICT;
CREATE INDEX calls_by_number ON packed_calls (number);
CREATE INDEX calls_open ON packed_calls (id) WHERE outcome IS NULL;
CREATE TRIGGER a_call_ends_once BEFORE UPDATE ON packed_calls WHEN OLD.outcome IS NOT NULL
BEGIN SELECT RAISE(ABORT, 'a call ends once'); END;

-- One model call. With a join for the subqueries, `LEFT JOIN calls` would read every row.
CREATE VIEW calls AS SELECT
    id, at,
    (SELECT during FROM packed_errands WHERE id = errand) AS during,
    number,
    (SELECT seat FROM packed_errands WHERE id = errand) AS seat,
    (SELECT model FROM packed_errands WHERE id = errand) AS model,
    (SELECT purpose FROM packed_errands WHERE id = errand) AS purpose,
    subject, heard_member, opening, prompt, outcome, raw, words, cause,
    CASE WHEN centiseconds IS NULL THEN detail ELSE printf(
        '%s"seconds":%d.%02d,"tokens":[%d,%d,%d]}',
        coalesce(substr(detail, 1, length(detail) - 1) || ',', '{'),
        centiseconds / 100, centiseconds % 100, prompt_tokens, reused_tokens, output_tokens
    ) END AS detail,
    provenance
FROM packed_calls;

CREATE TABLE spend (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    dollars REAL NOT NULL,
    PRIMARY KEY (day, model)
) STRICT, WITHOUT ROWID;

-- A person's request to be forgotten. Carrying it out takes their id and name from here too.
CREATE TABLE forgettings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    sender_id TEXT UNIQUE,
    name TEXT,
    entry INTEGER REFERENCES packed_record,  -- the erasure, once it is made
    swept INTEGER NOT NULL DEFAULT 0  -- the file's free space and its log have been cleared since
) STRICT;

-- What each erasure left of a text or of an entry's body. Its entry holds a digest of these rows.
CREATE TABLE erasures (
    entry INTEGER NOT NULL,
    of TEXT NOT NULL CHECK (of IN ('text', 'body')),
    id INTEGER NOT NULL,
    remains TEXT NOT NULL,  -- a salted digest
    PRIMARY KEY (entry, of, id)
) STRICT, WITHOUT ROWID;
