"""A chat platform that is not Discord is one class."""

from ajar.api import House
from ajar.doors.door import Undeliverable
from ajar.mailbox import intake
from ajar.mailbox.letter import Address
from ajar.startup.run import Plan, run_house

REPLY = "A reply that Discord would have split. " * 100


class Pigeons:
    name = "pigeons"
    operators = (Address(name, "!keeper:loft"),)

    def __init__(self):
        self.flown, self.lost = [], 1

    async def attend(self, doorway):
        async with doorway.db.write() as tx:
            for sender, loft in (("Ada", "!east:loft"), ("Ben", "!burnt:loft")):
                letter = intake.Incoming(
                    sender_id=f"pigeons:{sender}",
                    sender=sender,
                    place=loft,
                    body="Coo.",
                    address=Address(self.name, loft, f"$ring-of-{sender}"),
                )
                await intake.receive(tx, doorway.settings, letter)
        doorway.ready.set()
        await doorway.db.clock.wait(3600)

    async def deliver(self, post, text):
        if post.address.target == "!burnt:loft":
            raise Undeliverable("that loft is gone")
        if self.lost:
            self.lost -= 1
            raise ConnectionError("a hawk")
        self.flown.append((post.purpose, post.address, text))


async def test_a_third_door_gets_its_replies_notices_and_alarms(home, db, script, model_server):
    script.replies(REPLY)
    script.next_choice = iter(["OPEN mailbox", "PASS"]).__next__
    home.settings_file.write_text(model_server.toml())
    pigeons = Pigeons()
    await run_house(home, Plan(turns=2, wait=False, doors=[pigeons]))

    ada = [(purpose, text) for purpose, to, text in pigeons.flown if to.message == "$ring-of-Ada"]
    assert [purpose for purpose, _ in ada] == ["notice", "reply"]
    assert ada[1][1].strip() == REPLY.strip()
    assert any(
        "that loft is gone" in text for _, to, text in pigeons.flown if "keeper" in to.target
    )
    assert [letter["state"] for letter in await House(home, db).letters()] == ["answered"] * 2
