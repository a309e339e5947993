-- Its sender lets her council hear it.
ALTER TABLE letters ADD COLUMN open INTEGER NOT NULL DEFAULT 0;
-- Nobody but its sender sees the place where it is answered.
ALTER TABLE letters ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
UPDATE letters SET private = 1 WHERE place IN ('discord:dm', 'terminal');
-- The post that it replies to.
ALTER TABLE letters ADD COLUMN answers INTEGER REFERENCES posts;

-- A message up to `after` was written before the house took this channel's letters as open.
CREATE TABLE discord_open_channels (channel_id INTEGER PRIMARY KEY, after INTEGER NOT NULL) STRICT;

-- An address names its door, which alone knows what the target and the message mean.
ALTER TABLE letters ADD COLUMN door TEXT;
ALTER TABLE letters ADD COLUMN target TEXT;
ALTER TABLE letters ADD COLUMN message TEXT;
UPDATE letters SET door = 'discord', target = coalesce(channel_id, '@' || user_id), message = message_id
WHERE coalesce(channel_id, user_id) IS NOT NULL;
ALTER TABLE letters DROP COLUMN channel_id;
ALTER TABLE letters DROP COLUMN message_id;
ALTER TABLE letters DROP COLUMN user_id;
ALTER TABLE posts ADD COLUMN door TEXT;
ALTER TABLE posts ADD COLUMN target TEXT;
ALTER TABLE posts ADD COLUMN message TEXT;
UPDATE posts SET door = 'discord', target = coalesce(channel_id, '@' || user_id), message = message_id
WHERE coalesce(channel_id, user_id) IS NOT NULL;
ALTER TABLE posts DROP COLUMN channel_id;
ALTER TABLE posts DROP COLUMN message_id;
ALTER TABLE posts DROP COLUMN user_id;
CREATE INDEX letters_by_address ON letters (door, target, CAST(message AS INTEGER));

-- The entry that records their block, if it has one.
ALTER TABLE senders ADD COLUMN block_entry INTEGER;

-- The server that the house serves, so that adding the bot to another changes nothing.
ALTER TABLE discord_bookmark ADD COLUMN guild_id INTEGER;
