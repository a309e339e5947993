"""ajar's Python API."""
