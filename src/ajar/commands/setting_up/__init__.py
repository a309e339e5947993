"""The steps of `ajar init`."""
