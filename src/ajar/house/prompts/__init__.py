"""What prompts are made of, and how they are stored."""
