"""Sage and any other residents, joined to the council and to their models."""

from functools import partial

from ajar import features
from ajar.engines.loading import with_tools
from ajar.features.council_for_residents import CouncilForResidents
from ajar.features.feature import Context, Feature, Running, Task
from ajar.house.channel import Channel
from ajar.house.settings import Settings
from ajar.house.settings.mcp import offered_as
from ajar.house.settings.residents import COUNCIL
from ajar.residents import rhythm
from ajar.residents.forgetting import ERASER
from ajar.residents.journal_channel import Journal
from ajar.residents.resident import Resident, templates_for
from ajar.residents.tools.tool import Tool, declared_in


def own_tools() -> list[Tool]:
    return declared_in(name for feature in features.FEATURES for name in feature.tools)


def tool_names(settings: Settings) -> set[str]:
    """Those that a plugin's tool cannot have."""
    served = [offered_as(name, tool) for name, one in settings.mcp.items() for tool in one.offered]
    return {*served, *(tool.name for tool in own_tools())}


def resident(house: Context, key: str) -> Resident:
    home, settings = house.home, house.settings
    model, council = house.models[settings.residents[key].model], CouncilForResidents()
    stepper, templates = with_tools(model), templates_for(home, settings, key)
    tools = [*own_tools(), *house.tools]
    return Resident(
        key, home, settings, house.db, model, stepper, templates, council, tools, house.bell
    )


async def channels(house: Context) -> list[Channel]:
    return [Journal(house.db, house.settings)]


def tasks(house: Running) -> dict[str, Task]:
    living = [resident(house, key) for key in house.settings.residents]
    return {her.name: partial(rhythm.keep, her) for her in living}


def described(settings: Settings, key: str) -> dict[str, object]:
    """A resident as the public wiring and the privacy notice show her."""
    section, council = settings.residents[key], settings.council.name
    sends = [
        "her state and the journal entries that she reads",
        "members' names and messages in the shared channel or by /sage, when she reads the room",
        "what other residents and operators say to her",
        *(["the files that she reads in her folders"] if section.folders else []),
        *(
            f"what the tools of {name} answer"
            for name, server in settings.mcp.items()
            if key in server.residents and server.offered
        ),
        *(
            f"{council}'s recent cycles"
            if whose == COUNCIL
            else f"{settings.name_of(whose)}'s journal"
            for whose in section.may_read
        ),
    ]
    return section.model_dump(include={"model", "wake_seconds", "room"}) | {
        "name": settings.name_of(key),
        "sends": [] if settings.models[section.model].local else sends,
    }


FEATURE = Feature(
    models=lambda settings: [section.model for section in settings.residents.values()],
    templates=lambda home, settings: [templates_for(home, settings, k) for k in settings.residents],
    channels=channels,
    tasks=tasks,
    wiring=lambda _, settings: {"residents": [described(settings, k) for k in settings.residents]},
    tools=["room", "neighbours", "files", "memory"],
    commands=["asking.wake", "asking.consult"],
    slash_commands=["sage", "consult"],
    eraser=ERASER,
)
