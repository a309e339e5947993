"""Sage and the other residents who wake on their own clocks."""
