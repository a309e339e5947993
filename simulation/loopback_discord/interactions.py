"""Slash commands, buttons and autocomplete, and the bot's answers to them."""

from dataclasses import dataclass, field

from simulation.loopback_discord.things import EPHEMERAL, Channel, Message, Person, Refusal, length

COMMAND, BUTTON, AUTOCOMPLETE = 2, 3, 4
MESSAGE, THINKING, DEFERRED_UPDATE, UPDATE, CHOICES = 4, 5, 6, 7, 8
_SUBCOMMAND = 1


@dataclass(eq=False)
class Answer:
    """What one person was shown for one interaction."""

    id: int
    person: Person
    channel: Channel
    original: Message | None = None
    """The message under the button, or the first that answers a command."""
    callback: int | None = None
    """The type of the first response."""
    thinking_flags: int | None = None
    messages: list[Message] = field(default_factory=list)
    choices: list[dict] | None = None

    @property
    def text(self):
        return "\n".join(message.text for message in self.messages)

    @property
    def private(self):
        return bool(self.messages) and all(m.flags & EPHEMERAL for m in self.messages)

    @property
    def buttons(self):
        """The labels of those that can be pressed."""
        found = [button for message in self.messages for button in message.buttons.values()]
        return [button["label"] for button in found if not button.get("disabled")]


def leaves(commands, above=()):
    """Each command that can be run, by its full name, such as `quote ask`."""
    for command in commands:
        path, options = (*above, command["name"]), command.get("options", [])
        if options and options[0]["type"] == _SUBCOMMAND:
            yield from leaves(options, path)
        else:
            yield " ".join(path), command


def command_data(commands, name, values, focused=None):
    """Discord's client sends only what the registered command allows."""
    declared = {o["name"]: o for o in dict(leaves(commands))[name].get("options", [])}
    missing = [n for n, option in declared.items() if option.get("required") and n not in values]
    assert focused or not missing, f"/{name} needs {missing}"
    people = [value for value in values.values() if isinstance(value, Person)]
    options = [
        {"name": key, "type": declared[key]["type"], "focused": key == focused}
        | {"value": str(value.id) if isinstance(value, Person) else value}
        for key, value in values.items()
    ]
    first, *rest = name.split()
    for word in rest:
        options = [{"name": word, "type": _SUBCOMMAND, "options": options}]
    users = {str(person.id): person.as_user() for person in people}
    return {"id": "1", "type": 1, "name": first, "options": options, "resolved": {"users": users}}


def payload(guild, answer, kind, data):
    channel, person = answer.channel, answer.person
    who = {"user": person.as_user()}
    if channel.guild_id:
        who = {"guild_id": str(channel.guild_id), "member": person.as_member()}
    return who | {
        "id": str(answer.id),
        "token": str(answer.id),
        "application_id": str(guild.bot.id),
        "type": kind,
        "version": 1,
        "locale": person.locale,
        "attachment_size_limit": 10 * 2**20,
        "channel": channel.as_json(),
        "data": data,
        **({"message": answer.original.as_json()} if answer.original else {}),
    }


def respond(guild, answer, body, files):
    if answer.callback is not None:
        raise Refusal(400, 40060, "Interaction has already been acknowledged.")
    kind, data = body["type"], body.get("data") or {}
    resource = {"type": kind}
    if kind == MESSAGE:
        answer.original = _show(guild, answer, data, files)
        resource["message"] = answer.original.as_json()
    elif kind == THINKING:
        answer.original, answer.thinking_flags = None, data.get("flags", 0)
    elif kind == UPDATE:
        resource["message"] = edit_original(guild, answer, data, files).as_json()
    elif kind == CHOICES:
        choices = data["choices"]
        if len(choices) > 25 or not all(0 < length(c["name"]) <= 100 for c in choices):
            raise Refusal(400, 50035, "Invalid Form Body: choices")
        answer.choices = choices
    answer.callback = kind
    shown = {"response_message_id": str(answer.original.id)} if answer.original else {}
    return {"interaction": {"id": str(answer.id), "type": 2, **shown}, "resource": resource}


def follow_up(guild, answer, body, files):
    """The first one after "thinking" takes its place, and its privacy. Any other is as marked."""
    if answer.callback is None:
        raise Refusal(404, 10015, "Unknown Webhook")
    if answer.original is None:
        return edit_original(guild, answer, body, files)
    return _show(guild, answer, body, files)


def edit_original(guild, answer, body, files):
    if answer.original is None:
        flags = body.get("flags", 0) & ~EPHEMERAL | answer.thinking_flags
        answer.original = _show(guild, answer, body | {"flags": flags}, files)
        return answer.original
    message = answer.original
    edited = guild.compose(answer.channel, message.request | body, files)
    for name in ("content", "embeds", "components", "files", "request"):
        setattr(message, name, getattr(edited, name))
    answer.messages.append(message)
    return message


def _show(guild, answer, body, files):
    answer.messages.append(guild.compose(answer.channel, body, files))
    return answer.messages[-1]
