"""What the house can sense of the world."""
