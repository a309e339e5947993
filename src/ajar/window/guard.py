"""Turns away every request that lacks the key, or that another site could have made."""

import re
from collections.abc import Collection

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ajar.window.key import Key

COOKIE = "ajar-window"
COOKIE_SECONDS = 30 * 86_400
LOOPBACK = ("127.0.0.1", "localhost")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # What has been erased from the house must not stay in a browser's cache.
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(key: Key, hosts: Collection[str]) -> Middleware:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        if refusal := _refusal(request, key, {*LOOPBACK, *hosts}):
            return web.Response(status=403, text=refusal, headers=HEADERS)
        response = await handler(request)
        response.headers.update(HEADERS)
        if "key" in request.query:
            response.set_cookie(
                COOKIE,
                key.secret,
                path=key.path,
                max_age=COOKIE_SECONDS,
                httponly=True,
                samesite="Strict",
            )
        return response

    return guarded


def _refusal(request: web.Request, key: Key, hosts: Collection[str]) -> str | None:
    host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
    # Any port, since a tunnel may end on another.
    if re.sub(r":\d+$", "", host) not in hosts:
        return "The window does not answer to that host name. [window] hosts can add it."
    only_reads = origin is None and request.method in ("GET", "HEAD")
    if not only_reads and origin not in (f"http://{host}", f"https://{host}"):
        return "The window takes requests only from its own pages."
    if not key.is_(request.query.get("key", request.cookies.get(COOKIE, ""))):
        return "The window needs its key. Open the link that `ajar window` prints."
    return None
