"""`[mcp.NAME]`: how to reach an MCP server, what it is given, and who may use what."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from ajar.house.settings.section import Section, WebAddress

_VARIABLE = "[A-Za-z_][A-Za-z0-9_]*"


def _tool_name(name: str) -> str:
    if not re.fullmatch(r"[\w./-]{1,64}", name, re.ASCII):
        raise ValueError("must be a tool's exact name. `ajar doctor` lists the server's tools")
    return name


Word = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Variable = Annotated[str, Field(pattern=f"^{_VARIABLE}$")]
ToolName = Annotated[str, AfterValidator(_tool_name)]


class McpSettings(Section):
    command: tuple[Word, ...] | None = Field(None, min_length=1)
    """The server's program and its arguments. Give this or `url`."""
    folder: Word = "~"
    """Where the program runs."""
    env: tuple[Variable, ...] = ()
    """The variables that the program gets, from the environment or `.env`."""
    url: WebAddress | None = None
    """The address of a server that speaks streamable HTTP."""
    key_env: Variable | None = None
    """The variable that holds the bearer token for `url`."""
    timeout_seconds: float = Field(30, gt=0, le=600, strict=True)
    """A server that takes longer to start or to answer is stopped."""

    residents: tuple[str, ...] = ()
    """Who may use its tools."""
    tools: tuple[ToolName, ...] = ()
    """The tools that they may call."""
    ask: tuple[ToolName, ...] = ()
    """The tools that run only on an operator's approval."""
    ask_seconds: float = Field(3600, gt=0, le=86_400, strict=True)
    """How long a call waits for that."""
    arguments: dict[str, JsonValue] = Field({})
    """Fixed for each tool that takes them. Residents neither see nor change them."""

    channel: str | None = Field(None, pattern=r"\S", max_length=100)
    """A few words on what it carries. They put the server on Nova's guide."""
    channel_tool: ToolName | None = None
    """The tool that gives the channel. Else its resources do."""
    channel_arguments: dict[str, JsonValue] = Field({})
    """The arguments of that tool."""
    poll_seconds: float = Field(300, ge=1, le=86_400, strict=True)
    """How often its channel is read, and its tools are looked at."""

    @property
    def offered(self) -> list[str]:
        """To its residents. One that is in both lists needs an approval."""
        return list(dict.fromkeys([*self.tools, *self.ask]))

    @property
    def listed(self) -> list[str]:
        """All that the house may ever call."""
        return list(dict.fromkeys(filter(None, [*self.offered, self.channel_tool])))

    @field_validator("command", "residents", "tools", "ask", mode="before")
    @classmethod
    def _is_a_list(cls, given: object) -> object:
        if isinstance(given, str):
            raise ValueError('must be a list, such as ["one", "another"]')
        return given

    @field_validator("env", mode="before")
    @classmethod
    def _holds_no_values(cls, given: object) -> object:
        """Other programs take a table of values here."""
        if isinstance(given, list | tuple) and all(re.fullmatch(_VARIABLE, str(n)) for n in given):
            return given
        raise ValueError('must list only the names, such as ["SOME_TOKEN"]. Values go in .env')

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("needs exactly one of command and url")
        if self.url and self.model_fields_set & {"env", "folder"}:
            raise ValueError("env and folder go with command. A url takes its key from key_env")
        if self.command and self.key_env:
            raise ValueError("key_env goes with url. A command takes its variables from env")
        if self.channel_tool and not self.channel:
            raise ValueError("channel_tool needs channel, a few words on what it carries")
        if self.channel_arguments and not self.channel_tool:
            raise ValueError("channel_arguments needs channel_tool")
        if self.channel_tool in self.ask:
            raise ValueError("channel_tool is run without asking, so it cannot be under ask")
        return self


def offered_as(server: str, tool: str) -> str:
    """Models' services allow fewer characters in a tool's name than MCP does."""
    return re.sub(r"[./-]", "_", f"{server}_{tool}")
