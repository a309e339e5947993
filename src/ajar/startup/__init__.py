"""Puts the parts of a house together and runs them."""
