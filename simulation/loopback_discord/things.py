"""People, channels and messages, and how Discord writes each of them."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

EPOCH_MS = 1_420_070_400_000
EPHEMERAL = 1 << 6
SUPPRESS_EMBEDS = 1 << 2
TEXT, DM, THREAD, PRIVATE_THREAD = 0, 1, 11, 12
PERMISSIONS = {
    "administrator": 1 << 3,
    "add_reactions": 1 << 6,
    "view_channel": 1 << 10,
    "send_messages": 1 << 11,
    "read_message_history": 1 << 16,
}


class Refusal(Exception):
    """One of Discord's JSON errors."""

    def __init__(self, status, code, message):
        self.status, self.body = status, {"code": code, "message": message}


def time_of(snowflake):
    return datetime.fromtimestamp(((snowflake >> 22) + EPOCH_MS) / 1000, UTC).isoformat()


def length(text):
    return len(text.encode("utf-16-le")) // 2


@dataclass(eq=False)
class Person:
    id: int
    name: str
    roles: list[int] = field(default_factory=list)
    bot: bool = False
    administrator: bool = False
    accepts_dms: bool = True
    locale: str = "en-US"

    @property
    def mention(self):
        return f"<@{self.id}>"

    def as_user(self):
        return {
            "id": str(self.id),
            "username": self.name,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }

    def as_member(self):
        return {
            "user": self.as_user(),
            "roles": [str(role) for role in self.roles],
            "joined_at": time_of(self.id),
            "flags": 0,
            "permissions": str(PERMISSIONS["administrator"] * self.administrator),
        }


@dataclass(eq=False)
class Channel:
    id: int
    name: str
    kind: int = TEXT
    guild_id: int | None = None
    parent: "Channel | None" = None
    recipient: Person | None = None
    archived: int | None = None
    """The id of the moment at which a thread was archived."""
    denied: set[str] = field(default_factory=set)
    """Permissions that the bot lacks here. Set them before it connects."""
    messages: list["Message"] = field(default_factory=list, repr=False)
    last_message_id: int | None = None

    @property
    def posts(self):
        """The bot's messages."""
        return [message for message in self.messages if message.request is not None]

    def as_json(self):
        last = self.last_message_id and str(self.last_message_id)
        common = {"id": str(self.id), "type": self.kind, "last_message_id": last}
        if self.kind == DM:
            return common | {"recipients": [self.recipient.as_user()]}
        common |= {"guild_id": str(self.guild_id), "name": self.name}
        if self.kind == TEXT:
            deny = str(sum(PERMISSIONS[name] for name in self.denied))
            everyone = {"id": str(self.guild_id), "type": 0, "allow": "0", "deny": deny}
            return common | {"position": 0, "permission_overwrites": [everyone]}
        return common | {
            "parent_id": str(self.parent.id),
            "owner_id": "1",
            "message_count": len(self.messages),
            "member_count": 1,
            "thread_metadata": {
                "archived": self.archived is not None,
                "auto_archive_duration": 60,
                "archive_timestamp": time_of(self.archived or self.id),
            },
        }


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    content_type: str | None = "text/plain; charset=utf-8"
    seconds: float | None = None
    """Of a voice message."""

    def as_json(self, id_, url):
        voice = {"duration_secs": self.seconds, "waveform": "AAAA"} if self.seconds else {}
        about = {"id": str(id_), "filename": self.name, "size": len(self.data)}
        return about | voice | {"url": url, "proxy_url": url, "content_type": self.content_type}


@dataclass(eq=False)
class Message:
    id: int
    channel: Channel = field(repr=False)
    author: Person
    content: str = ""
    reply_to: "Message | None" = field(default=None, repr=False)
    mentions: list[Person] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)
    """By address."""
    forwarded: "Message | None" = None
    embeds: list[dict] = field(default_factory=list)
    components: list[dict] = field(default_factory=list)
    flags: int = 0
    edited: int | None = None
    reactions: list[str] = field(default_factory=list)
    """The bot's."""
    request: dict | None = field(default=None, repr=False)
    """What the bot sent, if it wrote this."""
    more: dict = field(default_factory=dict)
    """Any other fields of Discord's message object, such as `poll`."""

    @property
    def text(self):
        """All that a reader sees: content, embeds and files."""
        files = [file.data.decode() for file in self.files.values()]
        embeds = [text for embed in self.embeds for text in _texts(embed)]
        return "\n".join(filter(None, [self.content, *embeds, *files]))

    @property
    def buttons(self):
        return {b["label"]: b for row in self.components for b in row["components"]}

    @property
    def pings(self):
        """Whom Discord would notify: the author of what it replies to, and any mention in it."""
        allowed = dict(self.request.get("allowed_mentions") or {"parse": 1, "replied_user": 1})
        replied = [self.reply_to.author] if allowed.pop("replied_user", 0) and self.reply_to else []
        return replied + re.findall("@everyone|@here|<@", self.content) * any(allowed.values())

    def as_json(self, *, readable=True, nested=True):
        """As the API gives it. The gateway adds the server and the member."""
        data = {
            "id": str(self.id),
            "channel_id": str(self.channel.id),
            "author": self.author.as_user(),
            "type": 19 if self.reply_to else 0,
            "content": self.content if readable else "",
            "timestamp": time_of(self.id),
            "edited_timestamp": self.edited and time_of(self.edited),
            "mentions": [person.as_user() for person in self.mentions],
            "mention_roles": re.findall(r"<@&(\d+)>", self.content),
            "attachments": [
                file.as_json(self.id + n, url)
                for n, (url, file) in enumerate(self.files.items())
                if readable
            ],
            "embeds": self.embeds,
            "components": self.components,
            "flags": self.flags,
            "reactions": [
                {"emoji": {"id": None, "name": emoji}, "count": 1, "me": True}
                for emoji in self.reactions
            ],
        }
        if source := self.reply_to or self.forwarded:
            data["message_reference"] = {
                "type": int(source is self.forwarded),
                "message_id": str(source.id),
                "channel_id": str(source.channel.id),
            }
        if self.reply_to and nested:
            there = self.reply_to in self.channel.messages
            data["referenced_message"] = self.reply_to.as_json(nested=False) if there else None
        if self.forwarded and readable:
            data["message_snapshots"] = [{"message": self.forwarded.as_json()}]
        return data | self.more


def check_limits(body, files):
    """Refuses what Discord would."""
    content, embeds = body.get("content") or "", body.get("embeds") or []
    if not (content.strip() or embeds or files or body.get("components")):
        raise Refusal(400, 50006, "Cannot send an empty message")
    fields = [field for embed in embeds for field in embed.get("fields", ())]
    within = {
        "content": length(content) <= 2000,
        "nonce": len(str(body.get("nonce", ""))) <= 25,
        "embeds": len(embeds) <= 10 and sum(length(t) for e in embeds for t in _texts(e)) <= 6000,
        "title": all(length(embed.get("title", "")) <= 256 for embed in embeds),
        "description": all(length(embed.get("description", "")) <= 4096 for embed in embeds),
        "fields": all(len(embed.get("fields", ())) <= 25 for embed in embeds)
        and all(length(f["name"]) <= 256 and length(f["value"]) <= 1024 for f in fields),
        "files": all(len(file.data) <= 10 * 2**20 for file in files),
    }
    for name, fits in within.items():
        if not fits:
            raise Refusal(400, 50035, f"Invalid Form Body: {name}")


def _texts(embed):
    yield embed.get("title", "")
    yield embed.get("description", "")
    for entry in embed.get("fields", ()):
        yield from (entry["name"], entry["value"])
    yield embed.get("footer", {}).get("text", "")
