"""Makes the small, plain copy of a picture or a recording that is stored in its place.

Nothing but pixels or sound is copied: no place, date or device. It runs in a process of its own,
since a decoder that is given a stranger's file may crash or hang.
"""

import io
from contextlib import suppress

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from ajar.mailbox.files import LIMITS

LONGEST_SIDE = 1568
RATE, BITS_A_SECOND = 16_000, 24_000

_PICTURES = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
# FFmpeg also knows playlists, which would have it open other files and addresses.
_RECORDINGS = {"format_whitelist": "ogg,mp3,wav,flac,mov,matroska,aac,aiff,caf,amr"}


def copy_of(data: bytes, seconds_left: float) -> tuple[float | None, bytes] | str:
    """Its seconds, if it is a recording, and the copy. Or why there is none, as in `Unread`."""
    Image.MAX_IMAGE_PIXELS = None  # our own limit is lower
    try:
        picture = Image.open(io.BytesIO(data), formats=_PICTURES)
    except UnidentifiedImageError:
        return _recording(data, seconds_left)
    if picture.width * picture.height > LIMITS["megapixels"] * 10**6:
        return "megapixels"
    return None, _picture(picture)


def _picture(picture: Image.Image) -> bytes:
    """Upright, and as a viewer shows it. Of an animation, the first frame."""
    if picture.mode.startswith("I;16"):  # converted as it is, all but the darkest turns white
        picture = picture.convert("I").point(lambda level: level / 257)
    if picture.mode not in ("RGB", "RGBA", "L") or "transparency" in picture.info:
        picture = picture.convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    picture = ImageOps.exif_transpose(picture).convert("RGBA")
    # White writing on a clear ground would vanish on white.
    pale = ImageStat.Stat(picture.convert("L"), picture.getchannel("A")).mean[0] > 230
    plain = Image.new("RGB", picture.size, "black" if pale else "white")
    plain.paste(picture, mask=picture)
    jpeg, png = io.BytesIO(), io.BytesIO()
    plain.save(jpeg, "JPEG", quality=88)
    plain.save(png, "PNG", compress_level=3)
    return min(jpeg.getvalue(), png.getvalue(), key=len)


def _recording(data: bytes, seconds_left: float) -> tuple[float, bytes] | str:
    import av

    resampler, frames, samples = av.AudioResampler("s16", "mono", RATE), [], 0
    with av.open(io.BytesIO(data), "r", container_options=_RECORDINGS) as source:
        cover = av.stream.Disposition.attached_pic
        if any(not stream.disposition & cover for stream in source.streams.video):
            return "unknown"
        for packet in source.demux(source.streams.audio[0]):
            with suppress(av.InvalidDataError):  # a player skips a bad packet too
                more = [out for frame in packet.decode() for out in resampler.resample(frame)]
                frames += more
                samples += sum(frame.samples for frame in more)
            if samples // RATE > seconds_left:
                return "minutes"
    if samples < RATE // 10:
        return "unknown"
    copy = io.BytesIO()
    with av.open(copy, "w", "ogg") as target:
        options = {"b": str(BITS_A_SECOND), "compression_level": "3"}
        stream = target.add_stream("libopus", RATE, options, layout="mono")
        for frame in frames:
            frame.pts = None
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    return samples / RATE, copy.getvalue()
