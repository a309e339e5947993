"""The terminal as the house's door: a live view, and typed letters."""
