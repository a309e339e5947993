"""What a test does on Discord, and what it sees there.

The server has a thread of its own, so the house may run in this process or in another.
"""

import asyncio
import base64
import inspect
import re
import threading
import time
import tomllib
from contextlib import contextmanager

import tomli_w
from aiohttp import web

from simulation.loopback_discord import interactions, things
from simulation.loopback_discord.gateway import MESSAGE_CONTENT, Gateway
from simulation.loopback_discord.interactions import Answer
from simulation.loopback_discord.rest import Fault, Rest
from simulation.loopback_discord.things import Channel, Message, Person

PATIENCE_SECONDS = 60
# The tasks in which discord.py runs a command and a button.
_HANDLERS = ("CommandTree-invoker", "discord-ui-view-dispatch")


async def until(condition):
    """Waits for `condition()`, which may be a coroutine, to be true, and returns it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        result = condition()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        await asyncio.sleep(0.01)
    raise AssertionError(f"This never came true:\n{inspect.getsource(condition)}")


class Guild:
    def __init__(self):
        self.lock, self.loop = threading.RLock(), asyncio.new_event_loop()
        self.gateway, self.rest = Gateway(self), Rest(self)
        self.people, self.channels, self.files, self.answers = {}, {}, {}, {}
        self.registered, self.locale = [], "en-US"
        self._last_id = self._skipped = 0
        self.id, self.operator_role, self.bot_role = self.new_id(), self.new_id(), self.new_id()
        self.servers = [self.id]
        self.bot = self.member("ajar", bot=True, roles=[self.bot_role])
        self.owner = self.member("Owen")
        self.operator = self.member("Olive", roles=[self.operator_role])
        self.general, self.letters, self.shared, self.alarms = map(
            self.channel, ("general", "letters", "shared", "alarms")
        )
        self.token = base64.b64encode(b"%d" % self.bot.id).decode().rstrip("=") + ".loop.back"
        self.settings = {
            "guild_id": self.id,
            "letter_channel_ids": [self.letters.id],
            "shared_channel_id": self.shared.id,
            "alarm_channel_id": self.alarms.id,
            "operator_role_id": self.operator_role,
        }

    # Setting the scene

    def configure(self, home):
        """Puts `settings` in the house's `ajar.toml` as `[discord]`, and the token in `.env`."""
        file = home.settings_file
        tables = tomllib.loads(file.read_text()) if file.exists() else {}
        file.write_text(tomli_w.dumps(tables | {"discord": self.settings}))
        with home.secrets_file.open("a") as secrets:
            secrets.write(f"\nDISCORD_TOKEN={self.token}\n")

    def member(self, name, **traits):
        person = Person(self.new_id(), name, **traits)
        return self.people.setdefault(person.id, person)

    def channel(self, name):
        return self._open(Channel(self.new_id(), name, guild_id=self.id), "CHANNEL_CREATE")

    def thread(self, parent, kind=things.THREAD):
        thread = Channel(self.new_id(), "thread", kind, self.id, parent)
        return self._open(thread, "THREAD_CREATE")

    def dm(self, person):
        with self.lock:
            known = next((c for c in self.channels.values() if c.recipient is person), None)
            return known or self._open(Channel(self.new_id(), "", things.DM, recipient=person))

    def fail(self, request, status=503, **how):
        """Makes a request fail. See `Fault`."""
        self.rest.faults.append(fault := Fault(request, status, **how))
        return fault

    def pass_time(self, seconds):
        """Later messages are dated later, and nonces are forgotten."""
        self._skipped += seconds

    # What members do

    def say(
        self,
        person,
        content,
        channel=None,
        *,
        reply_to=None,
        ping=True,
        files=(),
        forward=None,
        **more,
    ):
        """Writes in `channel`, else where `reply_to` is, else by DM."""
        channel = channel or (reply_to.channel if reply_to else self.dm(person))
        named = [self.people.get(int(found)) for found in re.findall(r"<@!?(\d+)>", content)]
        mentions = list(filter(None, [*named, ping and reply_to and reply_to.author]))
        with self.lock:
            message = Message(self.new_id(), channel, person, content, reply_to, mentions)
            message.files, message.forwarded, message.more = self._uploaded(files), forward, more
            return self.add(message)

    def edit(self, message, content):
        message.content, message.edited = content, self.new_id()
        self.announce(message, "MESSAGE_UPDATE")

    def delete(self, message):
        with self.lock:
            message.channel.messages.remove(message)
            gone = {"id": str(message.id), "channel_id": str(message.channel.id)}
            self.gateway.dispatch("MESSAGE_DELETE", gone)

    def delete_channel(self, channel):
        """With its threads. Discord tells of the channel alone."""
        with self.lock:
            self.channels = {n: c for n, c in self.channels.items() if channel not in (c, c.parent)}
            event = "THREAD_DELETE" if channel.parent else "CHANNEL_DELETE"
            self.gateway.dispatch(event, channel.as_json())

    def another_server(self):
        """Adds the bot to one, and returns its only channel."""
        channel = self._open(Channel(self.new_id(), "elsewhere", guild_id=self.new_id()))
        self.servers.append(channel.guild_id)
        self.gateway.dispatch(
            "GUILD_CREATE", self.as_json(channel.guild_id) | {"unavailable": None}
        )
        return channel

    def announce(self, message, event="MESSAGE_CREATE"):
        """Tells the bot of a message. A test calls it to deliver one again."""
        data = self.as_seen(message)
        if guild_id := message.channel.guild_id:
            data |= {"guild_id": str(guild_id), "member": message.author.as_member()}
        self.gateway.dispatch(event, data)

    @property
    def commands(self):
        """What the bot registered, by full name, such as `quote ask`."""
        return dict(interactions.leaves(self.registered))

    async def command(self, person, name, /, in_channel=None, **options):
        """Runs a slash command and returns its `Answer`."""
        files = {}
        if "file" in options:
            ((url, file),) = self._uploaded([options["file"]]).items()
            files, options["file"] = {"1": file.as_json(1, url)}, "1"
        data = interactions.command_data(self.registered, name, options)
        data["resolved"]["attachments"] = files
        return await self._interact(person, in_channel, interactions.COMMAND, data)

    async def complete(self, person, name, /, **typed):
        """The values that autocomplete offers for the last option given."""
        data = interactions.command_data(self.registered, name, typed, focused=list(typed)[-1])
        answer = await self._interact(person, None, interactions.AUTOCOMPLETE, data)
        return [choice["value"] for choice in answer.choices]

    async def click(self, person, answer, label):
        """Presses a button in `answer` and returns the `Answer` to that."""
        message = next(message for message in answer.messages if label in message.buttons)
        data = {"component_type": 2, "custom_id": message.buttons[label]["custom_id"]}
        return await self._interact(person, message.channel, interactions.BUTTON, data, message)

    async def replies_to(self, message, count=1):
        """Waits for that many of the bot's replies to `message`."""

        def found():
            return [post for post in message.channel.posts if post.reply_to is message]

        await until(lambda: len(found()) >= count)
        return found()

    async def _interact(self, person, channel, kind, data, message=None):
        """Waits for the whole answer. From a house in another process, for its first message."""
        answer = Answer(self.new_id(), person, channel or self.general, message)
        self.answers[answer.id] = answer
        self.gateway.dispatch("INTERACTION_CREATE", interactions.payload(self, answer, kind, data))
        await until(lambda: answer.messages or answer.choices is not None)
        await until(
            lambda: not any(t.get_name().startswith(_HANDLERS) for t in asyncio.all_tasks())
        )
        return answer

    # What the API and the gateway build on

    def new_id(self):
        with self.lock:
            now = int((time.time() + self._skipped) * 1000) - things.EPOCH_MS
            self._last_id = max(self._last_id + 64, now << 22)
            return self._last_id

    def compose(self, channel, body, files):
        """A message of the bot's. Discord trims its ends."""
        things.check_limits(body, files)
        return Message(
            self.new_id(),
            channel,
            self.bot,
            (body.get("content") or "").strip(),
            files=self._uploaded(files),
            embeds=body.get("embeds") or [],
            components=body.get("components") or [],
            flags=body.get("flags", 0),
            request=body,
        )

    def add(self, message):
        message.channel.messages.append(message)
        message.channel.last_message_id = message.id
        self.announce(message)
        return message

    def as_seen(self, message):
        """Without the intent, a bot can read only DMs, mentions and its own messages."""
        return message.as_json(
            readable=bool(self.gateway.intents & MESSAGE_CONTENT)
            or message.channel.guild_id is None
            or self.bot in (message.author, *message.mentions)
        )

    def as_json(self, guild_id):
        granted = sum(things.PERMISSIONS.values()) - things.PERMISSIONS["administrator"]
        places = [c for c in self.channels.values() if c.guild_id == guild_id and not c.archived]
        return {
            "id": str(guild_id),
            "name": "The server",
            "owner_id": str(self.owner.id),
            "unavailable": False,
            "preferred_locale": self.locale,
            "roles": [
                {"id": str(guild_id), "name": "@everyone", "permissions": str(granted)},
                {"id": str(self.operator_role), "name": "operator"},
                {"id": str(self.bot_role), "name": "ajar", "tags": {"bot_id": str(self.bot.id)}},
            ],
            "members": [self.bot.as_member()],
            "channels": [place.as_json() for place in places if place.kind == things.TEXT],
            "threads": [place.as_json() for place in places if place.parent],
        }

    def _open(self, channel, event=None):
        with self.lock:
            self.channels[channel.id] = channel
            if event:
                self.gateway.dispatch(event, channel.as_json())
        return channel

    def _uploaded(self, files):
        found = {f"{self.url}/attachments/{self.new_id()}": file for file in files}
        self.files |= found
        return found

    @contextmanager
    def serving(self):
        app = web.Application(client_max_size=32 * 2**20)
        app.router.add_get("/gateway", self.gateway.attend)
        app.router.add_route("*", "/{path:.*}", self.rest.attend)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        thread.start()

        def run(coroutine):
            asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

        run(runner.setup())
        run(web.TCPSite(runner, "127.0.0.1", 0).start())
        self.url = "http://{}:{}".format(*runner.addresses[0])
        self.settings["api_url"] = f"{self.url}/api"
        self.settings["gateway_url"] = f"{self.url.replace('http', 'ws')}/gateway"
        try:
            yield self
        finally:
            run(runner.cleanup())
            run(_end_hanging_requests())
            self.loop.call_soon_threadsafe(self.loop.stop)
            thread.join()
            self.loop.close()


async def _end_hanging_requests():
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
