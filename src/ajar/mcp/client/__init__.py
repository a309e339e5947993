"""Speaks the protocol through the official SDK, which `connection` imports only when needed."""
