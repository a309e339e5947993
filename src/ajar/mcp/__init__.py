"""MCP servers, as residents' tools and as Nova's channels. A server inherits nothing."""
