-- Where a sense gets its readings: a feed, a place's weather, a radio or a recording.
-- `failure` is why the last try failed, and `not_before` is when a server said to come back.
CREATE TABLE sense_sources (
    source TEXT PRIMARY KEY,
    sense TEXT NOT NULL,
    heard_at REAL,
    failure TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0
) STRICT;

-- The last few readings of each source, as JSON. A failure never replaces one.
CREATE TABLE sense_readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL REFERENCES sense_sources ON DELETE CASCADE,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX sense_readings_by_source ON sense_readings (source, id);
