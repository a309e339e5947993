"""`[models.NAME]`: where a model comes from and how it is run."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ajar.house.settings.section import Count, Dollars, Seconds, Section, WebAddress

DEFAULT_REPO = "HuggingFaceTB/SmolLM3-3B"
ANTHROPIC_KEY = "ANTHROPIC_API_KEY"
ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC_CONTEXT = 32_000

Quantisation = Literal["Q4_0", "Q4_K_M", "Q8_0", "F16"]


class ModelSettings(Section):
    repo: str | None = Field(None, pattern=r"^[\w.-]+/[\w.-]+$")
    """A Hugging Face repository, of GGUF files or of SmolLM's safetensors."""
    path: str | None = Field(None, min_length=1)
    """A GGUF file."""
    url: WebAddress | None = None
    """An OpenAI-style server, usually ending in `/v1`."""
    context: int = Field(4096, ge=2048, strict=True)
    """Tokens for a prompt and its answer. 32000 for Anthropic."""
    temperature: float = Field(0.7, ge=0, le=2, strict=True)
    """From 0 to 2."""

    # In this process.
    file: str | None = None
    """Which GGUF file of the repository."""
    quantisation: Quantisation | None = None
    """`Q4_0`, `Q4_K_M`, `Q8_0` or `F16`. Else `Q4_0`, or `Q8_0` for a source under 2 GB."""
    threads: Count | None = None
    """Else the physical cores that no other program keeps busy."""
    gpu_layers: int = Field(-1, ge=-1, strict=True)
    """-1 is all, if llama.cpp was built for a GPU."""

    # On a server.
    api: Literal["openai", "anthropic"] = "openai"
    """Or `anthropic`, which needs no `url`."""
    name: str | None = None
    """The server's name for the model. If it reports another, an alarm sounds."""
    key_env: str | None = Field(None, pattern=r"^[A-Za-z_]\w*$")
    """The variable that holds the server's key."""
    sees: bool = Field(False, strict=True)
    """As the executive, it is sent a letter's pictures. Else a small local model describes them."""
    timeout_seconds: Seconds = 600
    """For one call to a server."""
    input_price: Dollars | None = None
    """Dollars for a million tokens read. Anthropic, and `https` with a key, need it."""
    output_price: Dollars | None = None
    """The same, for tokens written. 0 is free."""
    daily_dollars: Dollars = 1.0
    """A call that could pass this in one UTC day is not made."""

    @property
    def local(self) -> bool:
        """Whether llama.cpp runs it in this process."""
        return self.repo is not None or self.path is not None

    @property
    def base_url(self) -> str:
        """Of a model on a server. Anthropic's SDK adds `/v1` itself."""
        url = (self.url or ANTHROPIC_URL).rstrip("/")
        return url.removesuffix("/v1") if self.api == "anthropic" else url

    @property
    def key_name(self) -> str | None:
        """The variable that holds its key, if it needs one."""
        return self.key_env or (ANTHROPIC_KEY if self.api == "anthropic" else None)

    @property
    def prices(self) -> tuple[float, float] | None:
        """Dollars per million tokens, read and written."""
        if self.input_price is None or self.output_price is None:
            return None
        return self.input_price, self.output_price

    @property
    def may_charge(self) -> bool:
        """Whether it has the marks of a paid service."""
        hosted = self.key_env is not None and self.base_url.startswith("https:")
        return not self.local and (hosted or self.api == "anthropic")

    @model_validator(mode="before")
    @classmethod
    def _widens_anthropic(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("api") == "anthropic":
            return {"context": ANTHROPIC_CONTEXT} | given
        return given

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        on_server = self.url is not None or self.api == "anthropic"
        if [self.repo is not None, self.path is not None, on_server].count(True) != 1:
            raise ValueError("needs exactly one of repo, path and url")
        if self.api == "anthropic" and self.name is None:
            raise ValueError("needs the model's name")
        if self.sees and not on_server:
            raise ValueError("sees goes with a model on a server")
        if self.repo is None and (self.file or self.quantisation):
            raise ValueError("file and quantisation go with repo")
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("needs both input_price and output_price, or neither")
        if "daily_dollars" in self.model_fields_set and self.prices is None:
            raise ValueError("daily_dollars needs input_price and output_price to count by")
        return self
