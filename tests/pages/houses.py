"""Houses that have lived a little, through the real turns, and ways to read their pages."""

from dataclasses import dataclass
from html.parser import HTMLParser

from ajar.council.cycle.deep import deep_cycle
from ajar.council.oversight import force, quotes
from ajar.features.feature import Context
from ajar.house.channel import Item, Ready
from ajar.pages import account, site
from ajar.startup import wiring
from simulation.scripted import play


@dataclass(frozen=True)
class Feed:
    name: str = "headlines"
    text: str = "The tide is out."
    about = "the news"

    async def read(self):
        return Ready(self.text, [Item(self.text)])


async def start(nova, home):
    models = {model.name: model for model in nova.seats.values()}
    async with nova.db.write() as tx:
        await wiring.note_start(tx, Context(home, nova.settings, nova.db, models, nova.bell), nova)


async def live(nova, *moves, seconds=60):
    for move in moves:
        nova.db.clock.advance(seconds)
        await play(nova, move)


async def cycle(nova):
    async def nothing():
        pass

    return await deep_cycle(nova, nothing)


async def overrule(db, seed="What is a door?", by="Grace", why="She was going in circles."):
    async with db.write() as tx:
        await force.replace_seed(tx, seed, force.Signature(by, why))


async def ask_to_quote(nova, answers):
    """She says each line, is asked about them all, opens her mail and gives these answers."""
    script = nova.executive
    for line in answers:
        script.thinks(line)
        await live(nova, "PASS")
    script.thinks("I would like my mail.")
    async with nova.db.write() as tx:
        await quotes.request(tx, nova.settings, list(answers), "Grace")
    await live(nova, "OPEN mailbox")
    script.rules.append(("You once said this line", "Yes."))  # unless the test has her say more
    script.will(*answers.values())
    await play(nova, "PASS")


async def account_of(db, home):
    async with db.read() as tx:
        return await account.gather(tx, home, home.settings())


async def pages_of(db, home):
    return site.render(await account_of(db, home))


class Read(HTMLParser):
    """A page's tags, and its text as a reader gets it."""

    def __init__(self, page):
        super().__init__()
        self.tags, self._text = [], []
        self.feed(page)
        self.text = " ".join("".join(self._text).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self._text.append(data)


async def text_of(db, home, page="index.html"):
    return Read((await pages_of(db, home))[page]).text
