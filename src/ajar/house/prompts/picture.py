"""A picture in a prompt, for a model that sees."""

import base64
import io
from dataclasses import dataclass, field
from typing import Self

PIXELS_A_TOKEN = 750
"""Anthropic's rule. Most other models need fewer, or a fixed number."""
LEAST_TOKENS = 256


@dataclass(frozen=True, eq=False)
class Picture:
    media_type: str
    base64: str = field(repr=False)
    tokens: int

    @classmethod
    def within(cls, tokens: int, data: bytes) -> Self:
        """From a letter's stored copy, made smaller if it would cost more than `tokens`."""
        from PIL import Image  # slow to import

        image = Image.open(io.BytesIO(data))
        kind, needed = str(image.format), image.width * image.height // PIXELS_A_TOKEN
        if needed > tokens:
            scale = (tokens / needed) ** 0.5
            size = int(image.width * scale), int(image.height * scale)
            image.resize(size).save(smaller := io.BytesIO(), kind, quality=88)
            data = smaller.getvalue()
        cost = max(min(needed, tokens), LEAST_TOKENS)
        return cls(f"image/{kind.lower()}", base64.b64encode(data).decode(), cost)
