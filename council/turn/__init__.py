"""The steering turn: the guide, her thought and the dial."""
