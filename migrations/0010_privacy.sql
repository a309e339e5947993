-- Each letter that its sender deleted. Its text goes at once, and upkeep does the rest.
CREATE TABLE deleted_letters (
    letter INTEGER PRIMARY KEY REFERENCES letters,
    turn INTEGER NOT NULL,  -- the newest then, which may still have been reading it
    phrases TEXT,  -- JSON: what to strike from her other replies. NULL once that is done
    swept_at REAL
) STRICT;
CREATE INDEX deleted_letters_by_sweep ON deleted_letters (swept_at);

-- Each person of whom anything is stored, with each name that they have used.
CREATE TABLE named (sender_id TEXT, name TEXT, PRIMARY KEY (sender_id, name)) STRICT, WITHOUT ROWID;
INSERT INTO named SELECT * FROM members;
-- A message that has left the room has its sender's name only in the prompts.
CREATE INDEX room_readings_by_message ON room_readings (message);
INSERT OR IGNORE INTO named
SELECT sender_id, substr(texts.text, 1, instr(texts.text, ': ') - 1) FROM blocks
CROSS JOIN room_readings ON message = CAST(substr(source, 14) AS INTEGER)
CROSS JOIN texts ON texts.id = blocks.text
WHERE source GLOB 'room message *' AND instr(texts.text, ': ') AND NOT erased;
DROP VIEW members;
ALTER TABLE named RENAME TO members;
CREATE TRIGGER a_letter_names_a_member AFTER INSERT ON letters
WHEN NEW.sender_id NOT GLOB 'resident:*' AND NEW.sender_id NOT GLOB 'operator:*'
BEGIN INSERT INTO members VALUES (NEW.sender_id, NEW.sender) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER a_message_names_a_member AFTER INSERT ON room_messages
BEGIN INSERT INTO members VALUES (NEW.sender_id, NEW.sender) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER a_return_names_a_member AFTER INSERT ON wire_repliers
BEGIN INSERT INTO members VALUES (NEW.sender_id, NEW.sender) ON CONFLICT DO NOTHING; END;

-- What came by /sage. Only a message that the bot saw in a channel is among its remarks.
ALTER TABLE room_messages ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
UPDATE room_messages SET private = 1 WHERE addressee IS NOT NULL AND key GLOB 'discord:*'
    AND CAST(substr(key, 9) AS INTEGER) NOT IN (SELECT message_id FROM discord_remarks);
ALTER TABLE room_readings ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
UPDATE room_readings SET private = 1 WHERE message IN (SELECT id FROM room_messages WHERE private);

-- The texts in which a member's words were put before a model, private letters aside.
CREATE VIEW heard_blocks AS
SELECT blocks.id, blocks.text, source FROM blocks CROSS JOIN texts ON texts.id = blocks.text
WHERE letter IS NULL AND texts.path IS NOT NULL AND blocks.path IN ('opened', 'tool_result') AND (
    from_member OR source GLOB 'room message *' OR source GLOB 'a member, *'
    OR source GLOB 'letter *'
);
CREATE TABLE heard (
    text INTEGER PRIMARY KEY REFERENCES texts,
    source TEXT NOT NULL,
    indexed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX heard_unindexed ON heard (text) WHERE NOT indexed;
INSERT OR IGNORE INTO heard (text, source) SELECT text, source FROM heard_blocks ORDER BY id;
CREATE TRIGGER a_members_words_are_marked AFTER INSERT ON packed_blocks
BEGIN
    INSERT INTO heard (text, source) SELECT text, source FROM heard_blocks WHERE id = NEW.id
    ON CONFLICT DO NOTHING;
END;

-- A digest of each of their phrases, with the first of those texts that held it.
CREATE TABLE heard_phrases (
    phrase INTEGER PRIMARY KEY,
    text INTEGER NOT NULL REFERENCES heard
) STRICT;
CREATE INDEX heard_phrases_by_text ON heard_phrases (text);
CREATE TRIGGER erased_words_are_unmarked AFTER UPDATE OF text ON texts
BEGIN
    DELETE FROM heard_phrases WHERE text = NEW.id;
    UPDATE heard SET indexed = 0 WHERE text = NEW.id;
END;

CREATE TRIGGER erased_entries_are_unindexed AFTER UPDATE OF text ON journal
BEGIN
    INSERT INTO journal_index (journal_index, rowid, text) VALUES ('delete', OLD.id, OLD.text);
    INSERT INTO journal_index (rowid, text) VALUES (NEW.id, NEW.text);
END;
