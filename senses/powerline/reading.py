"""What the radio measured, and how that is put in words."""

from pydantic import BaseModel

from ajar.house.text import counted

# A change is worth telling when it is past both the readings' own doubt and these.
NOTABLE_HZ = 0.005
NOTABLE_DB = 3.0
CLEAR_DB = 20.0
"""A harmonic this far above the noise has a level good to about 1 dB, and is not heard by luck."""


class Harmonic(BaseModel):
    order: int
    level_db: float
    """Relative to the hum's `reference_order`."""
    snr_db: float


class Hum(BaseModel):
    nominal_hz: int
    frequency_hz: float
    """The mean over the recording, by the recorder's clock."""
    uncertainty_hz: float
    """One standard deviation."""
    snr_db: float
    reference_order: int
    """The fundamental if it is heard, and otherwise the strongest harmonic."""
    harmonics: list[Harmonic]

    @property
    def strongest(self) -> Harmonic:
        return max(self.harmonics, key=lambda harmonic: harmonic.level_db)


class Reading(BaseModel):
    seconds: float
    hum: Hum | None


def in_brief(reading: Reading) -> str:
    if (hum := reading.hum) is None:
        return "No mains hum is heard."
    loudness = "Strong" if hum.snr_db >= 40 else "Clear" if hum.snr_db >= CLEAR_DB else "Faint"
    return f"{loudness} mains hum at {hum.frequency_hz:.2f} Hz."


def in_full(reading: Reading) -> str:
    if (hum := reading.hum) is None:
        return f"No mains hum is heard in {reading.seconds:,.1f} seconds, at 50 Hz or at 60 Hz."
    offset = hum.frequency_hz - hum.nominal_hz
    if abs(offset) < max(2 * hum.uncertainty_hz, NOTABLE_HZ):
        pace = f"on its usual {hum.nominal_hz} Hz"
    else:
        pace = f"{'above' if offset > 0 else 'below'} its usual {hum.nominal_hz} Hz"
    others = ", ".join(
        f"{harmonic.order * hum.nominal_hz} Hz at {harmonic.level_db:+.1f} dB"
        for harmonic in hum.harmonics
        if harmonic.order != hum.reference_order
    )
    reference = f"the {hum.reference_order * hum.nominal_hz} Hz tone"
    return (
        f"The grid ran at {hum.frequency_hz:.4f} Hz, give or take "
        f"{max(hum.uncertainty_hz, 0.0001):.4f} Hz, over {reading.seconds:,.1f} seconds. "
        f"That is {pace}. The hum stands {hum.snr_db:.0f} dB above the noise. "
        + (f"Compared with {reference}: {others}." if others else f"Only {reference} is heard.")
    )


def changes(readings: list[Reading]) -> list[str]:
    """How the first of `readings` differs from those after it, which are older."""
    if len(readings) < 2:
        return []
    now, before = readings[0].hum, readings[1].hum
    if now is None:
        return [] if before is None else ["The hum has gone."]
    if before is None:
        return ["The hum has appeared."]
    if now.nominal_hz != before.nominal_hz:
        return [f"The hum was from a {before.nominal_hz} Hz grid before."]
    earlier = [r.hum for r in readings[1:] if r.hum and r.hum.nominal_hz == now.nominal_hz]
    return _of_frequency(now, earlier) + _of_loudness(now, before) + _of_harmonics(now, before)


def _of_frequency(now: Hum, earlier: list[Hum]) -> list[str]:
    step = now.frequency_hz - earlier[0].frequency_hz
    doubt = (now.uncertainty_hz**2 + earlier[0].uncertainty_hz ** 2) ** 0.5
    if abs(step) < max(3 * doubt, NOTABLE_HZ):
        return []
    said = [f"The grid {'sped up' if step > 0 else 'slowed down'} by {abs(step):.3f} Hz."]
    if len(earlier) >= 3 and all((now.frequency_hz - h.frequency_hz) * step > 0 for h in earlier):
        extreme = "fastest" if step > 0 else "slowest"
        said.append(f"It is the {extreme} of the last {counted(len(earlier) + 1, 'reading')}.")
    return said


def _of_loudness(now: Hum, before: Hum) -> list[str]:
    step = now.snr_db - before.snr_db
    if abs(step) < 2 * NOTABLE_DB:
        return []
    return [f"The hum is {abs(step):.0f} dB {'clearer' if step > 0 else 'fainter'}."]


def _of_harmonics(now: Hum, before: Hum) -> list[str]:
    new, old = ({h.order: h for h in hum.harmonics} for hum in (now, before))
    anchor = now.strongest.order
    said = []
    for order in sorted(new.keys() | old.keys()):
        tone = f"The {order * now.nominal_hz} Hz tone"
        if min(side[order].snr_db for side in (new, old) if order in side) < CLEAR_DB:
            continue
        if order not in old or order not in new:
            said.append(f"{tone} {'is new' if order in new else 'has gone'}.")
        elif anchor in old:
            # The two readings may have different references, so both are set against one tone.
            step = new[order].level_db - new[anchor].level_db
            step -= old[order].level_db - old[anchor].level_db
            if abs(step) >= NOTABLE_DB:
                said.append(f"{tone} is {abs(step):.0f} dB {'louder' if step > 0 else 'softer'}.")
    return said
