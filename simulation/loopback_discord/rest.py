"""The HTTP API, and the faults that a test can put in it."""

import asyncio
import bisect
import json
import re
import threading
from dataclasses import dataclass, field

from aiohttp import web

from simulation.loopback_discord import interactions
from simulation.loopback_discord.things import File, Refusal

NONCE_MS = 180_000
LIMITED_MESSAGE_CONTENT = 1 << 19


@dataclass
class Fault:
    request: str
    """A pattern for the method and path, such as `POST /channels/.*/messages`."""
    status: int | None = 503
    """None drops the connection."""
    code: int = 0
    retry_after: float | None = None
    """Makes a 429 Discord's own. Without it, it is Cloudflare's, which discord.py won't retry."""
    skip: int = 0
    times: float = 1
    carried_out: bool = False
    """The request takes effect, and only its answer fails."""
    hang: bool = False
    """No answer comes until the test ends."""
    struck: threading.Event = field(default_factory=threading.Event)

    def strikes(self, line):
        if not self.times or not re.fullmatch(self.request, line):
            return False
        self.skip -= 1
        self.times -= self.skip < 0
        return self.skip < 0


@dataclass
class Call:
    body: dict
    files: list[File]
    query: dict


class Rest:
    def __init__(self, guild):
        self.guild = guild
        self.faults = []
        self.requests = []
        self._nonces = {}
        self._routes = {
            "GET /users/@me": lambda _: guild.bot.as_user(),
            r"GET /users/(\d+)": self._user,
            "GET /oauth2/applications/@me": self._application,
            "PATCH /applications/@me": self._edit_application,
            "GET /users/@me/guilds": lambda _: [guild.as_json(one) for one in guild.servers],
            r"GET /guilds/(\d+)": lambda _, one: guild.as_json(one) | {"channels": []},
            r"GET /guilds/(\d+)/channels": lambda _, one: guild.as_json(one)["channels"],
            r"PUT /applications/\d+/commands": self._register,
            "POST /users/@me/channels": self._open_dm,
            r"GET /channels/(\d+)": lambda _, channel: self._channel(channel).as_json(),
            r"GET /channels/(\d+)/threads/archived/public": self._archived,
            r"GET /channels/(\d+)/messages": self._history,
            r"POST /channels/(\d+)/messages": self._post,
            r"GET /channels/(\d+)/messages/(\d+)": self._fetch,
            r"POST /channels/(\d+)/typing": lambda _, c: self._channel(c, "send_messages") and None,
            r"DELETE /channels/(\d+)/messages/(\d+)": self._delete,
            r"PUT /channels/(\d+)/messages/(\d+)/reactions/(.+)/@me": self._react,
            r"POST /interactions/\d+/(\d+)/callback": self._respond,
            r"POST /webhooks/\d+/(\d+)": self._follow_up,
            r"PATCH /webhooks/\d+/(\d+)/messages/@original": self._edit_original,
        }

    async def attend(self, request):
        line = f"{request.method} {request.path.removeprefix('/api')}"
        call = await _read(request)
        with self.guild.lock:
            self.requests.append(line)
            fault = next((fault for fault in self.faults if fault.strikes(line)), None)
            if fault is None:
                return self._answer(request, line, call)
            if fault.carried_out:
                self._answer(request, line, call)
        fault.struck.set()
        if fault.hang:
            await asyncio.Future()
        if fault.status is None:
            request.transport.abort()
        body = {"code": fault.code, "message": "Injected fault", "retry_after": fault.retry_after}
        return _json(body, fault.status or 500, {"Via": "1.1 google"} if fault.retry_after else {})

    def _answer(self, request, line, call):
        if file := self.guild.files.get(str(request.url)):
            return web.Response(body=file.data)
        by_token = request.path.startswith("/api/") and not re.search("interactions|webhooks", line)
        try:
            if by_token and request.headers.get("Authorization") != f"Bot {self.guild.token}":
                raise Refusal(401, 0, "401: Unauthorized")
            for pattern, route in self._routes.items():
                if found := re.fullmatch(pattern, line):
                    result = route(call, *(int(g) if g.isdigit() else g for g in found.groups()))
                    return web.Response(status=204) if result is None else _json(result)
            raise Refusal(404, 0, "404: Not Found")
        except Refusal as refusal:
            return _json(refusal.body, refusal.status)

    def _application(self, _):
        blank = dict.fromkeys(("description", "icon", "verify_key", "bot_require_code_grant"))
        who = {"id": str(self.guild.bot.id), "name": "ajar", "owner": self.guild.owner.as_user()}
        flags = LIMITED_MESSAGE_CONTENT * self.guild.gateway.content_intent_enabled
        return blank | who | {"bot_public": False, "flags": flags}

    def _edit_application(self, call):
        self.guild.gateway.content_intent_enabled = bool(
            call.body["flags"] & LIMITED_MESSAGE_CONTENT
        )
        return self._application(call)

    def _user(self, _, user_id):
        if user_id not in self.guild.people:
            raise Refusal(404, 10013, "Unknown User")
        return self.guild.people[user_id].as_user()

    def _register(self, call):
        for name, command in interactions.leaves(call.body):
            for part in (command, *command.get("options", ())):
                if not 0 < len(part["description"]) <= 100 or len(part.get("choices", ())) > 25:
                    raise Refusal(400, 50035, f"Invalid Form Body: /{name}")
        self.guild.registered = call.body
        return []

    def _open_dm(self, call):
        return self.guild.dm(self.guild.people[int(call.body["recipient_id"])]).as_json()

    def _channel(self, channel_id, needing=None):
        channel = self.guild.channels.get(channel_id)
        if channel is None:
            raise Refusal(404, 10003, "Unknown Channel")
        if "view_channel" in channel.denied:
            raise Refusal(403, 50001, "Missing Access")
        if needing in channel.denied:
            raise Refusal(403, 50013, "Missing Permissions")
        return channel

    def _archived(self, _, channel_id):
        parent = self._channel(channel_id, "read_message_history")
        found = [c for c in self.guild.channels.values() if c.parent is parent and c.archived]
        found.sort(key=lambda thread: -thread.archived)
        return {"threads": [t.as_json() for t in found], "members": [], "has_more": False}

    def _history(self, call, channel_id):
        channel, limit = self._channel(channel_id), min(int(call.query["limit"]), 100)
        if "read_message_history" in channel.denied:
            return []
        if "after" in call.query:
            page = [m for m in channel.messages if m.id > int(call.query["after"])][:limit]
        else:
            before = int(call.query.get("before", 2**63))
            page = [m for m in channel.messages if m.id < before][-limit:]
        return [self.guild.as_seen(message) for message in reversed(page)]

    def _fetch(self, _, channel_id, message_id):
        channel = self._channel(channel_id, "read_message_history")
        return self.guild.as_seen(_message(channel, message_id))

    def _delete(self, _, channel_id, message_id):
        self.guild.delete(_message(self._channel(channel_id), message_id))

    def _react(self, _, channel_id, message_id, emoji):
        message = _message(self._channel(channel_id, "add_reactions"), message_id)
        if emoji not in message.reactions:
            message.reactions.append(emoji)

    def _post(self, call, channel_id):
        channel, body = self._channel(channel_id, "send_messages"), call.body
        if channel.recipient and not channel.recipient.accepts_dms:
            raise Refusal(403, 50007, "Cannot send messages to this user")
        message = self.guild.compose(channel, body, call.files)
        earlier = self._nonces.get(body.get("nonce")) if body.get("enforce_nonce") else None
        if earlier and (message.id - earlier.id) >> 22 < NONCE_MS:
            return earlier.as_json()
        if reference := body.get("message_reference"):
            if "read_message_history" in channel.denied:
                raise Refusal(400, 160002, "Cannot reply without permission to read history")
            wanted = int(reference["message_id"])
            message.reply_to = next((m for m in channel.messages if m.id == wanted), None)
            if message.reply_to is None and reference.get("fail_if_not_exists", True):
                raise Refusal(400, 50035, "Invalid Form Body: message_reference")
        self._nonces[body.get("nonce")] = message
        return self.guild.add(message).as_json()

    def _respond(self, call, token):
        return interactions.respond(self.guild, self.guild.answers[token], call.body, call.files)

    def _follow_up(self, call, token):
        answer = self.guild.answers[token]
        return interactions.follow_up(self.guild, answer, call.body, call.files).as_json()

    def _edit_original(self, call, token):
        answer = self.guild.answers[token]
        return interactions.edit_original(self.guild, answer, call.body, call.files).as_json()


def _message(channel, message_id):
    place = bisect.bisect_left(channel.messages, message_id, key=lambda message: message.id)
    if place < len(channel.messages) and channel.messages[place].id == message_id:
        return channel.messages[place]
    raise Refusal(404, 10008, "Unknown Message")


async def _read(request):
    if request.content_type != "multipart/form-data":
        return Call(await request.json() if request.can_read_body else {}, [], dict(request.query))
    form = await request.post()
    files = []
    for upload in (value for value in form.values() if isinstance(value, web.FileField)):
        with upload.file as file:
            files.append(File(upload.filename, file.read()))
    return Call(json.loads(form["payload_json"]), files, dict(request.query))


def _json(body, status=200, headers=()):
    """discord.py reads JSON only under a content type with no charset."""
    limits = {"X-Ratelimit-Remaining": "49", "X-Ratelimit-Reset-After": "0.001"}
    headers = {"Content-Type": "application/json", **limits, **dict(headers)}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)
