-- Its sender lets her council hear it.
ALTER TABLE letters ADD COLUMN open INTEGER NOT NULL DEFAULT 0;
-- Nobody but its sender sees the place where it is answered.
ALTER TABLE letters ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
UPDATE letters SET private = 1 WHERE place IN ('discord:dm', 'terminal');
-- The post that it replies to.
ALTER TABLE letters ADD COLUMN answers INTEGER REFERENCES posts;

-- A message up to `after` was written before the house took this channel's letters as open.
CREATE TABLE discord_open_channels (channel_id INTEGER PRIMARY KEY, after INTEGER NOT NULL) STRICT;
