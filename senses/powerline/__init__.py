"""The power-line radio. Only `reading` and `channel` are light enough for the house to import."""
