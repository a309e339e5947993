"""Sealed letters, the envelope, and posts that wait to go out."""
