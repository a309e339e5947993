-- What members said in the shared channel or by /sage. Letters and Nova's replies never come here.
CREATE TABLE room_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the door's own id for it, so that a second delivery is recognised
    sender_id TEXT NOT NULL,
    sender TEXT NOT NULL,
    at REAL NOT NULL,
    text TEXT NOT NULL,
    addressee TEXT,  -- a resident, who alone can read it
    waiting INTEGER NOT NULL  -- its addressee has not read it
) STRICT;
CREATE INDEX room_waiting ON room_messages (addressee) WHERE waiting;
CREATE INDEX room_by_sender ON room_messages (sender_id);
