"""Measures models and the engine in scratch houses. A running house uses none of it."""
