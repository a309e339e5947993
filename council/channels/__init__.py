"""The channels that the council keeps itself."""
