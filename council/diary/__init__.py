"""The diary: the pages that she chose to write for the members."""
