-- What operators' reasons quote of withdrawn letters, whose text is gone, for `forget` to follow.
CREATE TABLE quoted_in_reasons (
    sender_id TEXT NOT NULL,
    phrase TEXT NOT NULL,
    PRIMARY KEY (sender_id, phrase)
) STRICT, WITHOUT ROWID;
