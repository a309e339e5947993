"""Serves the window on loopback."""

import asyncio
import errno
import os
import socket
from dataclasses import dataclass
from functools import partial
from importlib import resources

from aiohttp import web
from aiohttp.typedefs import Handler

from ajar.house.database import Database
from ajar.house.errors import AjarError, StorageError, UsageError
from ajar.house.home import Home
from ajar.house.settings import Settings
from ajar.window.guard import guard
from ajar.window.key import Key
from ajar.window.rendering import render
from ajar.window.screens import actions, health, mail, now, search, story, why
from ajar.window.visit import Screen, Values, Visit

SCREENS: dict[str, Screen] = {
    "now": now.now,
    "story": story.story,
    "council": story.council,
    "turns": story.turns,
    "diary": story.diary,
    "search": search.search,
    "mail": mail.mail,
    "why": why.why,
    "trace": why.trace,
    "health": health.health,
    "actions": actions.actions,
}
FILES = {
    "style.css": ("ajar.pages", "templates", "text/css"),
    "window.css": ("ajar.window", "static", "text/css"),
    "window.js": ("ajar.window", "static", "text/javascript"),
}


class PortTaken(AjarError):
    pass


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        kind = PortTaken if error.errno == errno.EADDRINUSE else AjarError
        cause = os.strerror(error.errno or 0).lower()
        raise kind(f"The window cannot have port {port} ({cause}). Choose another.") from None


async def serve(home: Home, settings: Settings, listening: socket.socket) -> None:
    """Until it is cancelled."""
    with listening:
        async with Database.open(home.database_file) as db:
            app = Window(home, settings, db).application(Key.of(home))
            # No log of requests, whose addresses hold the key and phrases from letters.
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
            await runner.setup()
            try:
                await web.SockSite(runner, listening).start()
                await asyncio.Event().wait()
            finally:
                await runner.cleanup()


@dataclass
class Window:
    home: Home
    settings: Settings
    db: Database
    notice: str = ""
    """What the last form did, for the page that follows it."""

    def application(self, key: Key) -> web.Application:
        app = web.Application(middlewares=[guard(key, self.settings.window.hosts), self._errors])
        at = key.path
        app.add_routes(web.get(at + name, partial(self._show, name)) for name in SCREENS)
        app.add_routes(web.get(at + name, partial(_file, name)) for name in FILES)
        app.router.add_get(at, partial(self._show, "now"))
        app.router.add_get(at + "pulse", self._pulse)
        app.router.add_post(at + "actions", self._act)
        app.router.add_post(at + "health", self._examine)
        return app

    async def _show(self, name: str, request: web.Request, **more: object) -> web.Response:
        async with self.db.read() as tx:
            values = await SCREENS[name](Visit(self.home, self.settings, tx, request.query))
        if name == "actions":
            more["notice"], self.notice = self.notice, ""
        return self._page(name, values | {"at": tx.now} | more)

    async def _pulse(self, request: web.Request) -> web.Response:
        async with self.db.read() as tx:
            return web.json_response(await now.pulse(Visit(self.home, self.settings, tx, {})))

    async def _act(self, request: web.Request) -> web.Response:
        form = {name: str(value) for name, value in (await request.post()).items()}
        try:
            self.notice = await actions.act(self.home, self.settings, self.db, form)
        except AjarError as error:
            response = await self._show("actions", request, refusal=str(error), form=form)
            response.set_status(400)
            return response
        return web.Response(status=303, headers={"Location": "actions"})

    async def _examine(self, request: web.Request) -> web.Response:
        return await self._show("health", request, checks=await health.checks(self.home))

    @web.middleware
    async def _errors(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPNotFound:
            return web.Response(status=404, text="The window has no such page.")
        except UnicodeDecodeError:
            return web.Response(status=400, text="The form is not UTF-8 text. Nothing was changed.")
        except AjarError as error:
            response = self._page("error", {"error": str(error)})
            wrong, failed = isinstance(error, UsageError), isinstance(error, StorageError)
            response.set_status(400 if wrong else 500 if failed else 404)
            return response

    def _page(self, name: str, values: Values) -> web.Response:
        page = render(name, values | {"settings": self.settings})
        return web.Response(text=page, content_type="text/html")


async def _file(name: str, request: web.Request) -> web.Response:
    package, folder, kind = FILES[name]
    text = (resources.files(package) / folder / name).read_text("utf-8")
    return web.Response(text=text, content_type=kind)
