"""Commands that read a house and change nothing in it."""
