CREATE TABLE letters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT UNIQUE,  -- the door's own id for it, so that a second delivery is recognised
    sender_id TEXT NOT NULL,
    sender TEXT NOT NULL,
    place TEXT NOT NULL,
    channel_id INTEGER,
    message_id INTEGER,
    user_id INTEGER,
    at REAL NOT NULL,
    characters INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting'
        CHECK (state IN ('waiting', 'answered', 'shelved', 'withdrawn')),
    shown_turn INTEGER,
    read_turn INTEGER,
    CHECK ((state = 'answered') = (read_turn IS NOT NULL))
) STRICT;
CREATE INDEX letters_waiting ON letters (sender_id, shown_turn) WHERE state = 'waiting';
CREATE INDEX letters_by_sender ON letters (sender_id, place);

-- Apart from `letters`, so that no query about the envelope can touch a word of them.
CREATE TABLE letter_bodies (letter INTEGER PRIMARY KEY REFERENCES letters, body TEXT NOT NULL) STRICT;
CREATE TABLE replies (letter INTEGER PRIMARY KEY REFERENCES letters, text TEXT NOT NULL) STRICT;

CREATE TABLE senders (
    id TEXT PRIMARY KEY,
    served_behind INTEGER NOT NULL DEFAULT 0,  -- the newest letter when one of theirs was last shown
    served_as INTEGER NOT NULL DEFAULT 0,  -- counts up with every letter shown, whoever sent it
    blocked INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX senders_by_serving ON senders (served_as);

-- A message that was refused stays refused when it is delivered again.
CREATE TABLE turned_away (key TEXT PRIMARY KEY, why TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    purpose TEXT NOT NULL,
    author TEXT NOT NULL,
    channel_id INTEGER,
    message_id INTEGER,
    user_id INTEGER,
    at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'posted', 'failed')),
    cause TEXT
) STRICT;
CREATE INDEX posts_unposted ON posts (state) WHERE state != 'posted';

CREATE TABLE post_parts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    post INTEGER NOT NULL REFERENCES posts,
    text TEXT NOT NULL,
    nonce TEXT NOT NULL,
    tried_at REAL,
    tried_after INTEGER,  -- a message id older than the first try: where to look for it
    message_id INTEGER UNIQUE
) STRICT;
CREATE INDEX post_parts_by_post ON post_parts (post);
