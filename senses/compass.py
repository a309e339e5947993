"""Bearings in words."""

_POINTS = "north north-east east south-east south south-west west north-west"


def direction(degrees: float) -> str:
    return _POINTS.split()[round(degrees / 45) % 8]
