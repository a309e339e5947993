"""The real describer and transcriber, which are downloaded once."""

import numpy as np
import pytest

from ajar.engines.perception import DESCRIBER, TRANSCRIBER, speech
from ajar.mailbox.files.copying import copy_of
from tests.media import SPOKEN, recorded, red_circle, saved

pytestmark = pytest.mark.model


async def test_a_picture_is_described():
    assert "red circle" in await DESCRIBER.read(saved(red_circle()))


async def test_words_across_the_half_minute_are_whole_and_silence_has_none():
    words = speech._samples(SPOKEN) * 30_000
    _, long = copy_of(recorded(np.r_[np.zeros(28 * speech.RATE), words][None]), 300)
    assert await TRANSCRIBER.read(long) == "Good morning. Should I cut my apple tree in the winter?"
