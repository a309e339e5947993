"""Reads `ajar.toml`. Every setting has a default, and a wrong one is an error that names it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from house.errors import UsageError
from house.settings.council import CouncilSettings, MailSettings, RhythmSettings
from house.settings.discord import DiscordSettings
from house.settings.learner import LearnerSettings
from house.settings.models import DEFAULT_REPO, ModelSettings
from house.settings.reach import ReachSettings
from house.settings.section import Section
from house.settings.senses import SensesSettings
from house.text import one_line


class Settings(Section):
    models: dict[str, ModelSettings] = Field({}, validate_default=True)
    seats: dict[str, str] = Field({})
    council: CouncilSettings = CouncilSettings()
    rhythm: RhythmSettings = RhythmSettings()
    mail: MailSettings = MailSettings()
    discord: DiscordSettings = DiscordSettings()
    senses: SensesSettings = SensesSettings()
    learner: LearnerSettings = LearnerSettings()
    reach: ReachSettings = ReachSettings()

    @field_validator("models")
    @classmethod
    def _has_a_default(cls, models: dict[str, ModelSettings]) -> dict[str, ModelSettings]:
        return {"default": ModelSettings(repo=DEFAULT_REPO)} | models

    @model_validator(mode="after")
    def _names_known_models(self) -> Self:
        uses = {f"seats.{seat}": model for seat, model in self.seats.items()}
        for key, model in uses.items():
            if model not in self.models:
                raise ValueError(f"{key}: there is no [models.{model}]")
        return self


def load(file: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UsageError(f"{file} nests its values too deeply.") from None
    except ValidationError as error:
        raise UsageError(f"{file}: {'; '.join(map(_explain, error.errors()[:5]))}.") from None


def _explain(problem: Mapping[str, Any]) -> str:
    key = one_line(".".join(map(str, problem["loc"])), 80)
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a setting (docs/settings.md lists them)"
    cause = str(problem["msg"]).removeprefix("Value error, ")
    return f"{key}: {cause}" if key else cause
