-- How far the bot has read. Both are Discord's ids, so this machine's clock plays no part.
CREATE TABLE discord_bookmark (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    began INTEGER NOT NULL,  -- the newest message at the first start: none up to it is a letter
    handled INTEGER NOT NULL
) STRICT;

-- A bot cannot list its DM channels.
CREATE TABLE discord_dms (user_id INTEGER PRIMARY KEY, channel_id INTEGER NOT NULL) STRICT;

-- The newest messages that went to the room or the wire, so that each is taken once, even after
-- its text is erased, and so that edits and deletions during a gap can be found.
CREATE TABLE discord_remarks (
    message_id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL,
    edited_at REAL NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('stored', 'refused', 'deleted'))
) STRICT;
