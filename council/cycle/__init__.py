"""The deep cycle, in which all 18 seats answer the seed."""
