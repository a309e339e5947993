-- The language in which the house tells its sender what became of it.
ALTER TABLE letters ADD COLUMN language TEXT NOT NULL DEFAULT 'en';
-- When it was written, by its door's clock. NULL for a letter that is always read alone.
ALTER TABLE letters ADD COLUMN sent_at REAL;
-- The first of the quick messages that it is one of.
ALTER TABLE letters ADD COLUMN burst INTEGER REFERENCES letters;
CREATE INDEX letters_by_burst ON letters (burst) WHERE burst IS NOT NULL;
-- The later one of those whose reply answers it too.
ALTER TABLE letters ADD COLUMN answered_with INTEGER REFERENCES letters;
CREATE TRIGGER a_quick_message_is_searched AFTER UPDATE OF answered_with ON letters
BEGIN
    INSERT INTO recall_search (scope, key)
    SELECT min(id), 2 * NEW.id FROM letters WHERE sender_id = NEW.sender_id AND place = NEW.place;
END;

-- Another member's message, to which a letter replies.
CREATE TABLE quotations (
    letter INTEGER PRIMARY KEY REFERENCES letters,
    key TEXT NOT NULL,
    sender_id TEXT NOT NULL,
    text TEXT  -- NULL once the message or the letter is gone
) STRICT;
CREATE INDEX quotations_by_key ON quotations (key);
CREATE TRIGGER a_quotation_goes_with_its_letter AFTER DELETE ON letter_bodies
BEGIN UPDATE quotations SET text = NULL WHERE letter = OLD.letter; END;

-- Members whose Discord is not in the house's language, as of their last command.
CREATE TABLE discord_languages (user_id INTEGER PRIMARY KEY, language TEXT NOT NULL) STRICT;
