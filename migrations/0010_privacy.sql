-- Each letter that its sender deleted. Its text goes at once, and upkeep does the rest.
CREATE TABLE deleted_letters (
    letter INTEGER PRIMARY KEY REFERENCES letters,
    turn INTEGER NOT NULL,  -- the newest then, which may still have been reading it
    phrases TEXT,  -- JSON: what to strike from her other replies. NULL once that is done
    swept_at REAL
) STRICT;
CREATE INDEX deleted_letters_by_sweep ON deleted_letters (swept_at);
