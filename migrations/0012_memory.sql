-- Two search indexes, as house/search/index.py describes them. All that they hold is derived, and
-- these triggers remove it with the text that it came from.

-- Answered letters (key: twice the letter's id) and her replies (one more). The scope is the id
-- of the first letter from that sender in that place.
CREATE TABLE recall_search (
    scope INTEGER NOT NULL,
    key INTEGER NOT NULL UNIQUE,
    stage INTEGER NOT NULL DEFAULT 0,
    sketches BLOB,
    PRIMARY KEY (scope, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX recall_search_waiting ON recall_search (stage, scope, key) WHERE stage < 2;
CREATE VIRTUAL TABLE recall_index USING fts5 (
    words, tokenize = "porter ascii tokenchars '#'", detail = none, columnsize = 0
);
CREATE TRIGGER recall_words_go_with_their_entry AFTER DELETE ON recall_search
BEGIN DELETE FROM recall_index WHERE rowid BETWEEN OLD.key * 4096 AND OLD.key * 4096 + 4095; END;
CREATE TRIGGER recall_words_go_when_it_is_reset AFTER UPDATE OF stage ON recall_search
WHEN NEW.stage = 0
BEGIN DELETE FROM recall_index WHERE rowid BETWEEN OLD.key * 4096 AND OLD.key * 4096 + 4095; END;

INSERT INTO recall_search (scope, key)
SELECT (SELECT min(id) FROM letters WHERE sender_id = it.sender_id AND place = it.place),
    2 * id + column1
FROM replies JOIN letters it ON id = letter, (VALUES (0), (1));
CREATE TRIGGER an_exchange_is_searched AFTER INSERT ON replies
BEGIN
    INSERT INTO recall_search (scope, key)
    SELECT (SELECT min(id) FROM letters WHERE sender_id = it.sender_id AND place = it.place),
        2 * id + column1
    FROM letters it, (VALUES (0), (1)) WHERE id = NEW.letter;
END;
CREATE TRIGGER an_exchange_goes_with_its_reply AFTER DELETE ON replies
BEGIN DELETE FROM recall_search WHERE key IN (2 * OLD.letter, 2 * OLD.letter + 1); END;
CREATE TRIGGER an_exchange_goes_with_its_letter AFTER DELETE ON letter_bodies
BEGIN DELETE FROM recall_search WHERE key IN (2 * OLD.letter, 2 * OLD.letter + 1); END;
CREATE TRIGGER a_changed_letter_is_searched_anew AFTER UPDATE ON letter_bodies
BEGIN UPDATE recall_search SET stage = 0, sketches = NULL WHERE key = 2 * OLD.letter; END;
CREATE TRIGGER a_changed_reply_is_searched_anew AFTER UPDATE ON replies
BEGIN UPDATE recall_search SET stage = 0, sketches = NULL WHERE key = 2 * OLD.letter + 1; END;

-- Her thoughts, and her cycles' seeds and answers (key: the text's id; scope: 0).
CREATE TABLE history_search (
    scope INTEGER NOT NULL,
    key INTEGER NOT NULL UNIQUE,
    stage INTEGER NOT NULL DEFAULT 0,
    sketches BLOB,
    PRIMARY KEY (scope, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX history_search_waiting ON history_search (stage, scope, key) WHERE stage < 2;
CREATE VIRTUAL TABLE history_index USING fts5 (
    words, tokenize = "porter ascii tokenchars '#'", detail = none, columnsize = 0
);
CREATE TRIGGER history_words_go_with_their_entry AFTER DELETE ON history_search
BEGIN DELETE FROM history_index WHERE rowid BETWEEN OLD.key * 4096 AND OLD.key * 4096 + 4095; END;
CREATE TRIGGER history_words_go_when_it_is_reset AFTER UPDATE OF stage ON history_search
WHEN NEW.stage = 0
BEGIN DELETE FROM history_index WHERE rowid BETWEEN OLD.key * 4096 AND OLD.key * 4096 + 4095; END;

INSERT INTO history_search (scope, key)
SELECT 0, thought FROM turns WHERE thought NOT NULL
UNION SELECT 0, answer FROM cycles WHERE answer NOT NULL
UNION SELECT 0, text FROM cycles JOIN seeds ON seeds.id = seed WHERE answer NOT NULL;
CREATE TRIGGER a_thought_is_searched AFTER UPDATE OF thought ON turns WHEN NEW.thought NOT NULL
BEGIN INSERT INTO history_search (scope, key) VALUES (0, NEW.thought) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER a_cycle_is_searched AFTER UPDATE OF answer ON cycles WHEN NEW.answer NOT NULL
BEGIN
    INSERT INTO history_search (scope, key)
    VALUES (0, NEW.answer), (0, (SELECT text FROM seeds WHERE id = NEW.seed)) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER an_erased_text_is_searched_anew AFTER UPDATE OF text ON texts
BEGIN UPDATE history_search SET stage = 0, sketches = NULL WHERE key = NEW.id; END;
