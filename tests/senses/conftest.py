import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pkgutil import resolve_name

import pytest

from ajar.senses import headlines
from tests.discord_fixtures import *  # noqa: F403


class Site:
    """A web server on loopback. A page is bytes, or a function that is given the request."""

    def __init__(self):
        self.pages, self.requests = {}, []
        self.closing = threading.Event()
        site = self

        class Request(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self)
                page = site.pages[self.path.partition("?")[0]]
                try:
                    page(self) if callable(page) else self.answer(200, page)
                except OSError:
                    self.close_connection = True

            def answer(self, status, body=b"", **headers):
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Request)

    def url(self, path):
        return f"http://127.0.0.1:{self.server.server_port}{path}"


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site = Site()
    threading.Thread(target=site.server.serve_forever, args=[0.01], daemon=True).start()
    yield site
    site.closing.set()
    site.server.shutdown()
    site.server.server_close()


@pytest.fixture
def parsing_in_process(monkeypatch):
    """Saves starting a process for each feed, where the process is not what is tested."""

    async def here(what, function, *arguments, seconds):
        return resolve_name(function)(*arguments)

    monkeypatch.setattr(headlines, "apart", here)
