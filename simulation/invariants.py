"""What must be true of any house, however often it was killed."""

from ajar.house.audit.verify import verify


async def check_whole(db):
    """Every turn, cycle and wake ended exactly once, and no letter was lost or answered twice."""
    async with db.read() as tx:

        async def column(sql):
            return [row[0] for row in await tx.rows(sql)]

        await verify(tx)
        for kind in ("turn", "cycle", "wake"):
            begun = await column(f"SELECT id FROM {kind}s ORDER BY id")
            ended = await column(
                f"SELECT json_extract(facts, '$.{kind}') FROM record WHERE kind = '{kind}'"
                " AND json_extract(facts, '$.seal') IS NOT NULL ORDER BY 1"
            )
            assert ended == begun == list(range(1, len(begun) + 1)), kind
        assert not await column("SELECT id FROM calls WHERE outcome IS NULL")

        def noted(event):
            return column(
                "SELECT json_extract(facts, '$.letter') FROM record WHERE kind = 'letter'"
                f" AND json_extract(facts, '$.event') = '{event}' ORDER BY 1"
            )

        assert await noted("stored") == await column("SELECT letter FROM letter_bodies ORDER BY 1")
        replied = await column("SELECT letter FROM replies ORDER BY 1")
        assert await noted("answered") == replied
        spoken_to = await column(
            "SELECT CAST(substr(subject, 8) AS INTEGER) FROM calls"
            " WHERE purpose = 'reply' AND outcome = 'spoke' ORDER BY 1"
        )
        assert spoken_to == replied, "a reply was lost, or she was asked twice"


async def check_posted_once(db, guild):
    """The bot's messages on Discord are the outbox's parts, one for one."""
    async with db.read() as tx:
        parts = await tx.rows("SELECT message_id, text FROM post_parts ORDER BY message_id")
    posts = [post for channel in guild.channels.values() for post in channel.posts]
    assert sorted((post.id, post.content) for post in posts) == [
        (message_id, text.strip()) for message_id, text in parts
    ]
