"""Commands that put something to Nova, a resident or a cloud model."""
