"""The gateway: sessions that identify, beat, drop and resume."""

import asyncio
import json
from contextlib import suppress

from aiohttp import WSMsgType, web

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID, HELLO, ACK = 0, 1, 2, 6, 9, 10, 11
PRESENCE = 3
MESSAGE_CONTENT = 1 << 15


class Gateway:
    def __init__(self, guild):
        self.guild = guild
        self.content_intent_enabled = True
        self.heartbeat_ms = 41_250
        self.heartbeats = self.logins = self.intents = 0
        self.presences = []
        self._session = []
        self._outgoing = None
        self._resumable, self._refusals = True, 0

    @property
    def connected(self):
        return self._outgoing is not None

    def dispatch(self, event, data):
        """An event that finds nobody listening is replayed only if the session is resumed."""
        with self.guild.lock:
            frame = {"op": DISPATCH, "t": event, "s": len(self._session) + 1, "d": data}
            self._session.append(json.dumps(frame))
            self._send(self._session[-1])

    def drop(self, code=4000, *, resumable=True, refusals=0):
        """Closes the connection, and refuses that many new ones."""
        with self.guild.lock:
            self._resumable, self._refusals = resumable, refusals
            self._send(code)
            self._outgoing = None

    def _send(self, frame):
        if self._outgoing is not None:
            self.guild.loop.call_soon_threadsafe(self._outgoing.put_nowait, frame)

    async def attend(self, request):
        if self._refusals:
            self._refusals -= 1
            return web.Response(status=503)
        socket, outgoing = web.WebSocketResponse(), asyncio.Queue()
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": self.heartbeat_ms}})
        writer = asyncio.create_task(_write(socket, outgoing))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    with self.guild.lock:
                        self._hear(frame.json(), outgoing)
        finally:
            writer.cancel()
            if self._outgoing is outgoing:
                self._outgoing = None
        return socket

    def _hear(self, frame, outgoing):
        data = frame["d"]
        if frame["op"] == HEARTBEAT:
            self.heartbeats += 1
            outgoing.put_nowait(json.dumps({"op": ACK}))
        elif frame["op"] == PRESENCE:
            self.presences.append((data["status"], data["activities"][0]["state"]))
        elif frame["op"] == RESUME and not self._resumable:
            outgoing.put_nowait(json.dumps({"op": INVALID, "d": False}))
        elif frame["op"] == RESUME:
            self._outgoing = outgoing
            for missed in self._session[data["seq"] or 0 :]:
                self._send(missed)
            self.dispatch("RESUMED", {})
        elif frame["op"] == IDENTIFY:
            self.logins += 1
            if data["intents"] & MESSAGE_CONTENT and not self.content_intent_enabled:
                outgoing.put_nowait(4014)
            else:
                self._outgoing, self._session, self.intents = outgoing, [], data["intents"]
                self._welcome()

    def _welcome(self):
        guild = self.guild
        ready = {
            "user": guild.bot.as_user(),
            "guilds": [{"id": str(server), "unavailable": True} for server in guild.servers],
            "session_id": str(self.logins),
            "resume_gateway_url": guild.settings["gateway_url"],
        }
        self.dispatch("READY", ready)
        for server in guild.servers:
            self.dispatch("GUILD_CREATE", guild.as_json(server))


async def _write(socket, outgoing):
    with suppress(ConnectionError):
        while isinstance(frame := await outgoing.get(), str):
            await socket.send_str(frame)
        await socket.close(code=frame)
