"""How the executive reads and answers letters."""
