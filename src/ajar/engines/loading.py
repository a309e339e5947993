"""Starts the engines that a house needs, one for each distinct model."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from ajar.engines.caller import Model
from ajar.engines.gguf_names import parts_of
from ajar.engines.servers.engine import ServerEngine
from ajar.engines.tools import ToolEngine
from ajar.house.clock import Clock
from ajar.house.errors import UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings


def model_files(home: Home, settings: Settings, names: Iterable[str]) -> dict[str, Path]:
    """The GGUF file of each local model among `names`, fetched first if need be. It blocks."""
    files = {}
    for name in sorted(set(names)):
        model = settings.models[name]
        if model.path is not None:
            files[name] = home.resolve(model.path)
            if not files[name].is_file():
                raise UsageError(f"models.{name}.path: there is no file at {files[name]}.")
        elif model.repo is not None:
            from ajar.engines.fetching import fetch  # slow to import

            files[name] = fetch(model)
    return files


@asynccontextmanager
async def loaded(
    home: Home, settings: Settings, names: Iterable[str], files: Mapping[str, Path], clock: Clock
) -> AsyncIterator[dict[str, Model]]:
    """Sections that name one file share one copy of its weights and one worker."""
    async with AsyncExitStack() as stack:
        models = {}
        for name in sorted(set(names) - set(files)):
            engine = ServerEngine(settings.models[name], checked_key(home, settings, name), clock)
            stack.push_async_callback(engine.close)
            models[name] = Model(name, settings.models[name], engine)
        for file in {file.resolve() for file in files.values()}:
            from ajar.engines.llama.engine import LlamaEngine  # loads llama.cpp
            from ajar.engines.llama.worker import Worker

            sharing = {n: settings.models[n] for n in files if files[n].resolve() == file}
            widest = max(sharing.values(), key=lambda model: model.context)
            # A model's other parts lie beside its link, and not beside what that points to.
            named = files[min(sharing)]
            named = named if len(parts_of(named.name)) > 1 else file
            worker = await asyncio.to_thread(Worker, named, widest)
            for name, model in sharing.items():
                models[name] = Model(name, model, LlamaEngine(worker, model))
                stack.push_async_callback(models[name].engine.close)
        yield models


def with_tools(model: Model) -> ToolEngine:
    """The side of a loaded model that takes tools."""
    if isinstance(model.engine, ToolEngine):
        return model.engine
    from ajar.engines.llama.engine import LlamaEngine
    from ajar.engines.llama.tool_use import LlamaToolUse

    assert isinstance(model.engine, LlamaEngine), "engines on servers take tools themselves"
    return LlamaToolUse(model.engine, model.settings.temperature)


def checked_key(home: Home, settings: Settings, name: str) -> str | None:
    """The key of a model on a server, once it is clear that it may be spent."""
    model = settings.models[name]
    if model.may_charge and model.prices is None:
        raise UsageError(
            f"models.{name} needs input_price and output_price, in dollars per million tokens, "
            "or its daily ceiling cannot hold. Set both to 0 if it is free."
        )
    variable = model.key_name
    key = home.secret(variable) if variable else None
    if variable and key is None:
        raise UsageError(
            f"models.{name} needs a key in {variable}, which is not set. "
            f"Add it to {home.secrets_file}."
        )
    return key
