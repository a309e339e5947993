-- What members said in the shared channel or by /sage. Letters and Nova's replies never come here.
CREATE TABLE room_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the door's own id for it, so that a second delivery is recognised
    sender_id TEXT NOT NULL,
    sender TEXT NOT NULL,
    at REAL NOT NULL,
    text TEXT NOT NULL,
    addressee TEXT,  -- a resident, who alone can read it
    waiting INTEGER NOT NULL,  -- its addressee has not read all of it
    read_to INTEGER NOT NULL DEFAULT 0  -- characters
) STRICT;
CREATE INDEX room_waiting ON room_messages (addressee) WHERE waiting;
CREATE INDEX room_by_sender ON room_messages (sender_id);

-- All that a resident writes names its wake, and `room_readings` says whom that wake heard.
CREATE TABLE wakes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    resident TEXT NOT NULL,
    at REAL NOT NULL,
    cause TEXT NOT NULL CHECK (cause IN ('clock', 'extra', 'operator')),
    hops INTEGER NOT NULL,  -- how many residents in a row woke each other to cause it
    destination TEXT NOT NULL CHECK (destination IN ('room', 'journal', 'consult')),
    cycle INTEGER NOT NULL,  -- the council's last when it began
    room_mark INTEGER NOT NULL,  -- the room's newest message when it began
    shown TEXT NOT NULL DEFAULT '[]',  -- JSON: [[kind, id], ...], what its opening delivered
    heard_member INTEGER NOT NULL DEFAULT 0,
    ending TEXT,  -- NULL until it ends
    text TEXT,  -- her final text
    posted_mark INTEGER  -- the room's newest message when that was posted
) STRICT;
CREATE INDEX wakes_by_resident ON wakes (resident);
CREATE INDEX wakes_by_day ON wakes (resident, at);
CREATE INDEX wakes_unended ON wakes (resident) WHERE ending IS NULL;
CREATE INDEX wakes_posted ON wakes (id) WHERE posted_mark IS NOT NULL;

-- It outlives the message, so that a member's words can be followed to what was made of them.
CREATE TABLE room_readings (
    wake INTEGER NOT NULL REFERENCES wakes,
    message INTEGER NOT NULL,
    sender_id TEXT NOT NULL,
    read_to INTEGER NOT NULL,
    PRIMARY KEY (wake, message)
) STRICT, WITHOUT ROWID;
CREATE INDEX room_readings_by_sender ON room_readings (sender_id);

CREATE TABLE tool_steps (
    id INTEGER PRIMARY KEY,
    wake INTEGER NOT NULL REFERENCES wakes,
    tool TEXT,  -- NULL if she named one that she does not have
    failed INTEGER NOT NULL
) STRICT;
CREATE INDEX tool_steps_by_wake ON tool_steps (wake);

-- The newest row of a resident is her state.
CREATE TABLE states (
    id INTEGER PRIMARY KEY,
    resident TEXT NOT NULL,
    wake INTEGER NOT NULL REFERENCES wakes,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX states_by_resident ON states (resident);

CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    resident TEXT NOT NULL,
    wake INTEGER NOT NULL REFERENCES wakes,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_resident ON journal (resident);
CREATE VIRTUAL TABLE journal_index USING fts5 (
    text, content = journal, content_rowid = id, tokenize = porter
);
CREATE TRIGGER the_journal_is_indexed AFTER INSERT ON journal
BEGIN INSERT INTO journal_index (rowid, text) VALUES (NEW.id, NEW.text); END;

CREATE TABLE plaza (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    wake INTEGER NOT NULL REFERENCES wakes,
    sender TEXT NOT NULL,
    addressee TEXT NOT NULL,
    text TEXT NOT NULL,
    letter INTEGER,  -- what a message to the council became
    seen INTEGER NOT NULL DEFAULT 0  -- by its addressee or, of a letter's fate, by its sender
) STRICT;
CREATE INDEX plaza_by_wake ON plaza (wake);
CREATE INDEX plaza_unseen ON plaza (id) WHERE NOT seen;
CREATE INDEX plaza_letters ON plaza (sender, letter) WHERE letter IS NOT NULL;

CREATE TABLE regular_wakes (resident TEXT PRIMARY KEY, due REAL NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE extra_wakes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    resident TEXT NOT NULL,
    due REAL NOT NULL,
    cause TEXT NOT NULL CHECK (cause IN ('own', 'plaza', 'consult')),
    hops INTEGER NOT NULL,
    wake INTEGER REFERENCES wakes,  -- in which she wrote `note`
    note TEXT,
    rung INTEGER NOT NULL DEFAULT 0,
    seen INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX extra_wakes_by_day ON extra_wakes (resident, due);
CREATE INDEX extra_wakes_unrung ON extra_wakes (resident, due) WHERE NOT rung;
CREATE INDEX extra_wakes_unseen ON extra_wakes (resident, due) WHERE note IS NOT NULL AND NOT seen;

-- Each loop that a resident has been asked about, by its newest cycle.
CREATE TABLE loops (cycle INTEGER PRIMARY KEY, wake INTEGER NOT NULL REFERENCES wakes) STRICT;

CREATE TABLE consults (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    resident TEXT NOT NULL,  -- a section's name, or 'council'
    about TEXT NOT NULL CHECK (about IN ('model', 'prompts', 'wake-shape')),
    by TEXT NOT NULL,
    evidence TEXT NOT NULL,
    letter INTEGER,
    wake INTEGER REFERENCES wakes,  -- in which she was asked
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'answered', 'unanswered')),
    answer TEXT,
    spent INTEGER NOT NULL DEFAULT 0  -- a change has followed it
) STRICT;

-- How each resident, and the council, was set up when last run.
CREATE TABLE setups (
    resident TEXT PRIMARY KEY,
    digests TEXT NOT NULL,  -- JSON, by what a consult can be about
    last_change TEXT  -- a sentence, for her state
) STRICT, WITHOUT ROWID;

-- Each person of whom anything is stored, with each name that they have used.
CREATE VIEW members (sender_id, name) AS
SELECT sender_id, sender FROM letters WHERE sender_id != 'forgotten'
    AND sender_id NOT GLOB 'resident:*' AND sender_id NOT GLOB 'operator:*'
UNION SELECT sender_id, sender FROM wire_repliers
UNION SELECT sender_id, sender FROM room_messages
UNION SELECT sender_id, '' FROM room_readings;  -- their messages may all have left the room
