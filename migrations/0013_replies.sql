-- She had the letter, as it now stands, and left it. `shown_turn` is set by a failed call too.
ALTER TABLE letters ADD COLUMN seen INTEGER NOT NULL DEFAULT 0;
UPDATE letters SET seen = 1 WHERE state IN ('waiting', 'shelved') AND (
    SELECT outcome FROM calls WHERE number = shown_turn AND subject = 'letter ' || letters.id
    ORDER BY calls.id DESC LIMIT 1
) IN ('silent', 'passed');

-- What a cycle has had stays in `opened`, for her replies, until she opens that channel again.
ALTER TABLE opened ADD COLUMN heard INTEGER NOT NULL DEFAULT 0;
ALTER TABLE opened ADD COLUMN at REAL NOT NULL DEFAULT 0;
UPDATE opened SET at = (SELECT at FROM texts WHERE texts.id = opened.text);
