"""Discord: messages in, replies out, slash commands."""
