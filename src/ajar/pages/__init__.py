"""The public pages: what the record shows, with nothing private in it."""
