"""Checks everything that a house depends on. It loads no weights and asks no model anything."""

import asyncio
import os
from collections.abc import Awaitable, Callable

import httpx

from ajar.bot.invite import TOKEN_CURE, bare
from ajar.council import seats
from ajar.council.channels.doorstep import Doorstep
from ajar.council.nova import Nova
from ajar.council.oversight import force
from ajar.engines.caller import Model
from ajar.engines.remote import estimate_tokens
from ajar.house.audit import alarms, record
from ajar.house.clock import iso
from ajar.house.database import Database
from ajar.house.errors import AjarError
from ajar.house.home import Home
from ajar.house.privacy import forgetting
from ajar.house.prompts.templates import Templates
from ajar.house.settings import Settings
from ajar.house.settings.models import ModelSettings
from ajar.house.text import counted, one_line
from ajar.learner import adapters, seating
from ajar.senses.feature import outside_channels
from ajar.startup.council import channels_of
from ajar.startup.settings import checked_settings
from ajar.upkeep import service
from ajar.upkeep.clock_watch import NOTICEABLE_SECONDS
from ajar.upkeep.health_check import Check, Doormat, knock
from ajar.upkeep.rounds import disk

ANSWER_SECONDS = 10


async def examine(home: Home) -> list[Check]:
    """Wrong settings are raised: nothing else can be checked without them."""
    settings = checked_settings(home)
    used = {*seats.assign(settings).values(), *(r.model for r in settings.residents.values())}
    async with httpx.AsyncClient(timeout=ANSWER_SECONDS) as client:
        outside = await asyncio.gather(
            *(
                _checked(f"model {name}", _model(home, name, model, client), name in used)
                for name, model in settings.models.items()
                if name in used or name != "default"
            ),
            _checked("discord", _discord(home, settings, client)),
        )
    return [*await _inside(home, settings), *outside, disk(home), _service(home)]


async def _checked(name: str, finding: Awaitable[str], used: bool = True) -> Check:
    try:
        return Check(name, True, await finding + ("" if used else " No seat or resident uses it."))
    except AjarError as error:
        return Check(name, False, str(error))


async def _inside(home: Home, settings: Settings) -> list[Check]:
    looks: dict[str, Callable[[Database], Awaitable[str]]] = {
        "database": _database,
        "clock": _clock,
        "alarms": _alarms,
    }
    try:
        async with Database.open(home.database_file) as db:
            checks = [await _checked(name, look(db)) for name, look in looks.items()]
            return checks + await _doors(home, settings, db)
    except AjarError as error:
        return [Check("database", False, str(error))]


async def _doors(home: Home, settings: Settings, db: Database) -> list[Check]:
    name, key = settings.council.name, seats.assign(settings)[seats.EXECUTIVE]
    model = settings.models[key]
    seated = {seats.EXECUTIVE: Model(key, model, Doormat(model.context, estimate_tokens))}
    try:
        channels = channels_of(home, settings, db)
        channels += outside_channels({Doorstep.name, *(channel.name for channel in channels)})
        templates = Templates(home, "council", name=name)
        checks = await knock(Nova(db, settings, seated, channels, templates))
    except AjarError as error:
        checks = [Check("doors", False, str(error))]
    return [*checks, await _checked(Doorstep.name, _doorstep(home, db))]


async def _doorstep(home: Home, db: Database) -> str:
    """The channel itself needs her weights, so only the running house can knock on it."""
    async with db.read() as tx:
        choice, newest = await seating.chosen(tx), await adapters.newest(tx)
    for baked in filter(None, (newest, choice.adapter if choice else None)):
        if flaw := baked.flaw(home, baked.base_sha256):
            raise AjarError(f"It is broken: {flaw}. Copy it from a backup, or run `ajar bake`.")
    return f"The file of adapter {newest.id} is whole." if newest else "It is empty."


async def _database(db: Database) -> str:
    async with db.read() as tx:
        verdict = await tx.value("PRAGMA quick_check(1)")
        entries, _ = await record.head(tx)
        unfinished = [*await forgetting.waiting(tx), *await forgetting.unswept(tx)]
    if verdict != "ok":
        raise AjarError(f"It is damaged ({one_line(verdict, 120)}). Run `ajar restore`.")
    if unfinished:
        raise AjarError(f"{counted(len(unfinished), 'erasure')} unfinished. Run the house.")
    async with db.write():
        return (
            f"It is sound. `ajar audit verify` checks the chain, which ends at entry {entries:,}."
        )


async def _clock(db: Database) -> str:
    async with db.read() as tx:
        newest = await record.entries(tx, limit=1)
    if newest and newest[0].at > iso(tx.now + NOTICEABLE_SECONDS):
        raise AjarError(
            f"It is {iso(tx.now)} here, but the newest entry is from {newest[0].at}. "
            "If the clock is wrong, set it."
        )
    return f"It is {iso(tx.now)}."


async def _alarms(db: Database) -> str:
    async with db.read() as tx:
        sounding, paused_by = await alarms.sounding(tx), await force.paused_by(tx)
    if sounding:
        raise AjarError(" ".join(alarm.message for alarm in sounding))
    return "None is sounding." + (f" She is paused, by {paused_by}." if paused_by else "")


async def _model(home: Home, name: str, model: ModelSettings, client: httpx.AsyncClient) -> str:
    if model.local:
        return _weights(home, name, model)
    url, variable = model.base_url, model.key_name
    key = home.secret(variable) if variable else None
    if variable and key is None:
        raise AjarError(f"{variable} is not set. Add it to {home.secrets_file}.")
    if model.api == "anthropic":
        url, headers = f"{url}/v1", {"x-api-key": str(key), "anthropic-version": "2023-06-01"}
    else:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
    status = await _status(client, f"{url}/models", headers, f"models.{name}.url")
    if status in (401, 403):
        raise AjarError(f"Its server refuses the key. Correct {variable or 'or set key_env'}.")
    return "Its server answers."


def _weights(home: Home, name: str, model: ModelSettings) -> str:
    from ajar.engines.fetching import cached_file  # slow to import

    file = cached_file(model) if model.path is None else home.resolve(model.path)
    if model.path is None and not file.exists():
        return f"{model.repo} will be downloaded at the next start."
    cure = f"Correct models.{name}.path." if model.path else "Delete it, to fetch it anew."
    if not (file.is_file() and os.access(file, os.R_OK)):
        raise AjarError(f"There is no readable file at {file}. {cure}")
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise AjarError(f"{file} is not a GGUF file. {cure}")
    return f"{file.name} is here ({file.stat().st_size / 1e9:.1f} GB)."


async def _discord(home: Home, settings: Settings, client: httpx.AsyncClient) -> str:
    """Asks the HTTP API alone, since Discord rations logins to its gateway."""
    discord, token = settings.discord, home.secret("DISCORD_TOKEN")
    channels = {*discord.letter_channel_ids, discord.shared_channel_id, discord.alarm_channel_id}
    if token is None:
        if any(channels) or discord.guild_id:
            raise AjarError(f"[discord] is set, but not its token. Add it to {home.secrets_file}.")
        return "There is no token, so the terminal is the door."

    async def status(path: str) -> int:
        headers = {"Authorization": f"Bot {bare(token)}"}
        return await _status(client, discord.api_url.rstrip("/") + path, headers, "discord.api_url")

    if (answer := await status("/users/@me")) != 200:
        cure = TOKEN_CURE if answer == 401 else "Check discord.api_url."
        raise AjarError(f"Discord does not accept the token (HTTP {answer}). {cure}")
    for channel in sorted(filter(None, channels)):
        if await status(f"/channels/{channel}") in (403, 404):
            raise AjarError(
                f"The bot cannot see the channel {channel}. "
                "Give it View Channel there, or copy the id again."
            )
    return "It accepts the token, and the bot can see its channels."


async def _status(client: httpx.AsyncClient, url: str, headers: dict[str, str], key: str) -> int:
    host = httpx.URL(url).netloc.decode()
    try:
        async with client.stream("GET", url, headers=headers) as response:
            status = response.status_code
    except httpx.HTTPError as error:
        cause = str(error) or type(error).__name__
        raise AjarError(f"Cannot reach {host} ({cause}). Check that it is up, and {key}.") from None
    if status >= 500 and status != 501:  # a server need not list its models
        raise AjarError(f"{host} answers HTTP {status}. Try again later, or see its log.")
    return status


def _service(home: Home) -> Check:
    unit = service.service_of(home)
    if wrong := service.shortcoming(unit):
        cure = "The house will not survive a reboot. Run `ajar service install`."
        return Check("service", False, f"{wrong}. {cure}")
    if not service.is_running(home):
        cure = f"Its log says why: {' '.join(unit.logs)}"
        return Check("service", False, f"It is installed, but the house is not running. {cure}")
    return Check("service", True, f"{unit.file.name} is enabled, and the house is running.")
