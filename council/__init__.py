"""Nova: her seats, her steering turn and her deep cycle."""
