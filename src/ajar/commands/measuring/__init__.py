"""Commands that take a measurement."""
