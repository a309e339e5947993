-- A letter's pictures and voice notes. They go wherever its body goes, and are erased with it.
CREATE TABLE letter_files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    letter INTEGER NOT NULL REFERENCES letter_bodies ON DELETE CASCADE ON UPDATE CASCADE,
    number INTEGER NOT NULL,  -- by which the body names it
    name TEXT NOT NULL,
    source TEXT NOT NULL,  -- where it was fetched from, so that an edit need not fetch it again
    seconds REAL,  -- NULL for a picture
    words TEXT,  -- what she was told of it. NULL until she opens the letter, or if she saw it
    failed INTEGER NOT NULL DEFAULT 0,  -- `words` only say that it could not be read
    data BLOB NOT NULL,  -- JPEG, PNG or Ogg Opus
    UNIQUE (letter, number)
) STRICT;

-- Each letter as she reads it and remembers it.
CREATE VIEW letter_texts AS
SELECT letter, body || coalesce((
    SELECT group_concat(char(10, 10) || words, '')
    FROM (SELECT words FROM letter_files WHERE letter = letter_bodies.letter ORDER BY number)
), '') AS body
FROM letter_bodies;
