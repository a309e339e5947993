"""Reads `ajar.toml`. Every setting has a default, and a wrong one is an error that names it."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from ajar.house.errors import UsageError
from ajar.house.settings.council import CouncilSettings, MailSettings, RhythmSettings
from ajar.house.settings.discord import DiscordSettings
from ajar.house.settings.learner import LearnerSettings
from ajar.house.settings.mcp import McpSettings
from ajar.house.settings.models import DEFAULT_REPO, ModelSettings
from ajar.house.settings.reach import ReachSettings
from ajar.house.settings.residents import COUNCIL, ResidentSettings
from ajar.house.settings.section import Section
from ajar.house.settings.window import WindowSettings
from ajar.house.text import one_line

S = TypeVar("S", bound=BaseModel)


class Settings(Section):
    models: dict[str, ModelSettings] = Field({}, validate_default=True)
    seats: dict[str, str] = Field({})
    council: CouncilSettings = CouncilSettings()
    rhythm: RhythmSettings = RhythmSettings()
    mail: MailSettings = MailSettings()
    discord: DiscordSettings = DiscordSettings()
    senses: dict[str, Any] = Field({})
    """Each sense declares its own keys."""
    learner: LearnerSettings = LearnerSettings()
    reach: ReachSettings = ReachSettings()
    residents: dict[str, ResidentSettings] = Field({}, validate_default=True)
    mcp: dict[str, McpSettings] = Field({})
    window: WindowSettings = WindowSettings()
    plugins: dict[str, dict[str, Any]] = Field({})
    """Each plugin reads its own table."""

    @field_validator("models")
    @classmethod
    def _has_a_default(cls, models: dict[str, ModelSettings]) -> dict[str, ModelSettings]:
        return {"default": ModelSettings(repo=DEFAULT_REPO)} | models

    @field_validator("residents")
    @classmethod
    def _has_sage(cls, given: dict[str, ResidentSettings]) -> dict[str, ResidentSettings]:
        """Only those who live here are kept, so `enabled` is read nowhere else."""
        residents = {"sage": ResidentSettings()} | given
        return {key: resident for key, resident in residents.items() if resident.enabled}

    def name_of(self, resident: str) -> str:
        """The name that a resident goes by, from that of her section."""
        if resident == COUNCIL:
            return self.council.name
        section = self.residents.get(resident)
        return (section and section.name) or resident.capitalize()

    @model_validator(mode="after")
    def _tells_residents_apart(self) -> Self:
        taken = {COUNCIL, "room", "house", self.council.name.casefold()}
        for key, resident in self.residents.items():
            if not re.fullmatch(r"[a-z][a-z0-9]{0,23}", key):
                raise ValueError(f"residents.{one_line(key, 40)} must be one word in lower case")
            names = {key, self.name_of(key).casefold()}
            if clash := names & taken:
                raise ValueError(f"residents.{key}: the name {min(clash)} is taken")
            taken |= names
            if unknown := set(resident.may_read) - {COUNCIL, *self.residents}:
                raise ValueError(
                    f"residents.{key}.may_read: {one_line(min(unknown), 40)} is not one of "
                    + ", ".join([COUNCIL, *self.residents])
                )
        return self

    @model_validator(mode="after")
    def _names_servers_and_their_residents(self) -> Self:
        for key, server in self.mcp.items():
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", key):
                raise ValueError(f"mcp.{one_line(key, 40)} must be one short word in lower case")
            if unknown := set(server.residents) - set(self.residents):
                raise ValueError(
                    f"mcp.{key}.residents: {one_line(min(unknown), 40)} is not one of those who "
                    f"live here ({', '.join(self.residents) or 'none'})"
                )
        return self

    @model_validator(mode="after")
    def _names_known_models(self) -> Self:
        uses = {f"seats.{seat}": model for seat, model in self.seats.items()}
        uses |= {f"residents.{k}.model": r.model for k, r in self.residents.items()}
        for key, model in uses.items():
            if model not in self.models:
                raise ValueError(f"{key}: there is no [models.{model}]")
        return self


def load(file: Path) -> Settings:
    try:
        return validated(Settings, tomllib.loads(file.read_text(encoding="utf-8-sig")), file)
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UsageError(f"{file} nests its values too deeply.") from None


def validated(section: type[S], table: object, file: Path | str, *within: str) -> S:
    try:
        return section.model_validate(table)
    except ValidationError as error:
        problems = [_explain(problem, within) for problem in error.errors()[:5]]
        raise UsageError(f"{file}: {'; '.join(problems)}.") from None


def _explain(problem: Mapping[str, Any], within: tuple[str, ...]) -> str:
    key = one_line(".".join(map(str, within + problem["loc"])), 80)
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a setting (see docs/settings.md)"
    cause = str(problem["msg"]).removeprefix("Value error, ")
    return f"{key}: {cause}" if key else cause
