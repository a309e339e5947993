"""The 18 seats, and which model each runs on."""

from ajar.house.errors import UsageError
from ajar.house.settings import Settings

TRIANGLES = {
    "matter": ("observer", "measurer", "maker"),
    "doubt": ("skeptic", "logician", "historian"),
    "care": ("friend", "ethicist", "stranger"),
    "play": ("poet", "jester", "child"),
}
WEAVER = "weaver"
EXECUTIVE = "executive"


def integrator_of(triangle: str) -> str:
    return f"{triangle}_integrator"


VOICES = tuple(voice for voices in TRIANGLES.values() for voice in voices)
INTEGRATORS = tuple(map(integrator_of, TRIANGLES))
SEATS = (*VOICES, *INTEGRATORS, WEAVER, EXECUTIVE)


def assign(settings: Settings) -> dict[str, str]:
    """Each seat's model: its own setting, else its triangle's, else the default."""
    chosen = settings.seats
    if unknown := sorted(set(chosen) - {*SEATS, *TRIANGLES}):
        raise UsageError(
            f"seats.{unknown[0]} is not a seat or a triangle. "
            f"They are: {', '.join((*TRIANGLES, *SEATS))}."
        )
    inherited = {
        seat: chosen[triangle]
        for triangle, voices in TRIANGLES.items()
        if triangle in chosen
        for seat in (*voices, integrator_of(triangle))
    }
    return {seat: chosen.get(seat) or inherited.get(seat, "default") for seat in SEATS}
