"""`library`: the books and notes in the house's `library/` folder."""
