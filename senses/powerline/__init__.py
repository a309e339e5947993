"""The power-line radio. Only `reading` and `channel` are light enough for the house to import."""

RADIO = "rtlsdr"
CAPTURE_RATE = 240_000
