"""Finds passages of stored text by their words and their meaning, whatever the text is."""
