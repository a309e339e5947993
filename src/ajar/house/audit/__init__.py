"""The record of all that happens, and the ways of reading it."""
