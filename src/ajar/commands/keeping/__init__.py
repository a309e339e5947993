"""Commands that set up, run and keep a house."""
