"""The real server on loopback, someone who has its link, and a house with something to show."""

import asyncio
from contextlib import asynccontextmanager, suppress

import httpx

from ajar.residents.wake import wake
from ajar.window.key import Key
from ajar.window.server import listen, serve
from simulation import stories
from simulation.gossip import gossiping
from simulation.scripted import write
from tests.pages.houses import Read, cycle, live

ROUGH = "<img src=/pixel onerror=alert(1)></p><script>alert(2)</script>\u202e" + "o" * 200


class Visitor:
    def __init__(self, client, link):
        self.client, self.link = client, link

    async def read(self, address, status=200):
        response = await self.client.get(address)
        assert response.status_code == status, response.text
        return Read(response.text)

    async def text(self, address, status=200):
        return (await self.read(address, status)).text

    async def post(self, address="actions", **form):
        origin = str(self.client.base_url.copy_with(path="/")).removesuffix("/")
        return await self.client.post(address, data=form, headers={"Origin": origin})

    async def everything(self, *more):
        """Every page that links lead to, by its address."""
        pages, waiting = {}, ["now", *more]
        while waiting:
            if (address := waiting.pop()) not in pages:
                pages[address] = await self.read(address)
                waiting += [attrs["href"] for tag, attrs in pages[address].tags if tag == "a"]
        return pages


@asynccontextmanager
async def visitor(link):
    base = link.partition("?")[0]
    async with httpx.AsyncClient(base_url=base, follow_redirects=True, timeout=120) as client:
        (await client.get(link)).raise_for_status()
        yield Visitor(client, link)


@asynccontextmanager
async def window_on(home):
    listening = listen(0)
    link = Key.of(home).link(listening.getsockname()[1])
    server = asyncio.create_task(serve(home, home.settings(), listening))
    try:
        async with visitor(link) as one:
            yield one
    finally:
        server.cancel()
        with suppress(asyncio.CancelledError):
            await server


async def live_roughly(nova, home):
    """A letter, a cycle, a wake and a letter that waits, with markup in every text and name."""
    nova.executive.says(ROUGH)
    await write(nova.db, ROUGH[:70], ROUGH)
    await live(nova, "OPEN mailbox", "OPEN history")
    await cycle(nova)
    with gossiping() as server:
        server.says, server.tools = lambda _: ROUGH, ("write_journal",)
        home.settings_file.write_text(server.toml())
        async with stories.sage(home, nova.db) as sage:
            await wake(sage, "clock")
    await write(nova.db, ROUGH[:70], "Zqsealed.")
    await live(nova, "OPEN history", "PASS")
