"""What each page of the window reads from the house. Its template has the same name."""
