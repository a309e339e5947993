"""The window: the house in a browser, for its operators."""
