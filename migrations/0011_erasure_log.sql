-- The lines of erasures.log that this database has obeyed, and those still to be written there.
CREATE TABLE erasure_notes (
    id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(16)))),
    kind TEXT NOT NULL CHECK (kind IN ('person', 'author', 'letter')),
    subject TEXT  -- a sender's id, or a reference as in `writings`. NULL once it is in the log
) STRICT, WITHOUT ROWID;
CREATE INDEX erasure_notes_unwritten ON erasure_notes (id) WHERE subject IS NOT NULL;

-- What members wrote, by references that say nothing of them and mean nothing in another house.
CREATE VIEW writings (reference, sender_id, letter, erased) AS
SELECT printf('letter-%d-%.3f', id, at), sender_id, id, sender_id = 'forgotten' FROM letters
UNION ALL
SELECT printf('return-%d-%.3f', returns.id, at), sender_id, NULL, returns.text = '[erased]'
FROM returns JOIN transmissions ON transmissions.id = transmission
UNION ALL
SELECT DISTINCT printf('text-%d-%.3f', texts.id, at), sender_id, NULL, texts.text IS NULL
FROM blocks JOIN texts ON texts.id = blocks.text
LEFT JOIN room_readings ON message = CAST(substr(source, 14) AS INTEGER)
WHERE source GLOB 'room message *';

CREATE TRIGGER requests_are_noted AFTER INSERT ON forgettings WHEN NEW.sender_id IS NOT NULL
BEGIN INSERT INTO erasure_notes (kind, subject) VALUES ('person', NEW.sender_id); END;

CREATE TRIGGER deleted_letters_are_noted AFTER DELETE ON letter_bodies
BEGIN
    INSERT INTO erasure_notes (kind, subject)
    SELECT 'letter', printf('letter-%d-%.3f', id, at) FROM letters WHERE id = OLD.letter;
END;

-- Those erased before there was a log are known only as the authors of what was erased.
INSERT INTO erasure_notes (kind, subject)
SELECT 'person', sender_id FROM forgettings WHERE sender_id IS NOT NULL
UNION SELECT 'author', reference FROM writings WHERE erased
UNION SELECT 'letter', reference FROM writings
WHERE letter NOT IN (SELECT letter FROM letter_bodies) AND letter IS NOT NULL AND NOT erased;
