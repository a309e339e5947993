"""Bakes adapters from Nova's own words and leaves them on the doorstep."""
