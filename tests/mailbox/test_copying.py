"""The copy that is stored of a picture or a recording, however it was saved."""

import io

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from ajar.mailbox.files.copying import copy_of
from tests.media import noise, red_circle, saved


def copied(data):
    seconds, copy = copy_of(data, 300)
    assert seconds is None
    return Image.open(io.BytesIO(copy))


def differs(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other.convert("RGB"))).mean()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGBA"), ("GIF", "P"), ("WEBP", "RGB")],
)
def test_a_picture_looks_the_same_however_it_was_saved(kind, mode):
    assert differs(copied(saved(red_circle().convert(mode), kind)), red_circle()) < 3


def test_sixteen_bits_of_grey_stay_grey():
    grey = Image.fromarray(np.full((8, 8), 100 * 257, np.uint16))
    assert copied(saved(grey)).getpixel((0, 0)) == (100, 100, 100)


@pytest.mark.parametrize(("ink", "ground"), [("black", (255, 255, 255)), ("white", (0, 0, 0))])
def test_writing_on_a_clear_ground_stays_visible(ink, ground):
    image = Image.new("RGBA", (40, 40))
    image.paste(ink, (10, 10, 30, 30))
    assert copied(saved(image)).getpixel((0, 0)) == ground


def test_a_photo_is_turned_upright_made_small_and_loses_its_place_and_device():
    upright = Image.new("RGB", (1200, 2400), "green")
    upright.paste("blue", (0, 0, 1200, 1200))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Model] = 6, "Ada's phone"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (52.0, 31.0, 0.0)
    photo = saved(upright.rotate(90, expand=True), "JPEG", exif=exif, comment="Ada's garden")
    assert b"Ada's" in photo and b"Ada's" not in copy_of(photo, 300)[1]
    assert differs(copy := copied(photo), upright.resize((784, 1568))) < 3
    assert not copy.getexif()


def test_a_picture_of_too_many_pixels_is_refused_by_its_header_alone():
    assert copy_of(saved(Image.new("1", (15_000, 15_000)))[:200], 300) == "megapixels"


@pytest.mark.parametrize(
    ("kind", "codec"),
    [("wav", "pcm_s16le"), ("mp3", "mp3"), ("ipod", "aac"), ("webm", "libopus"), ("flac", "flac")],
)
def test_a_recording_keeps_its_sound_and_loses_its_tags(kind, codec):
    original = noise(2, kind, codec, 48_000)
    seconds, copy = copy_of(original, 300)
    assert seconds == pytest.approx(2, abs=0.1)
    assert b"Ada's" in original and b"Ada's" not in copy
    with av.open(io.BytesIO(copy)) as file:
        assert file.duration / av.time_base == pytest.approx(2, abs=0.1)


def test_a_recording_is_measured_by_its_sound():
    assert copy_of(noise(4), seconds_left=2) == "minutes"


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(noise(1))
    with pytest.raises(av.FFmpegError):
        copy_of(b"ffconcat version 1.0\nfile other.wav\n", 300)
