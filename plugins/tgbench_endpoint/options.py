"""The options of `endpoint`. They are checked when a run is planned, before any work."""

from typing import ClassVar, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator

from textgen_bench import Options
from tgbench_endpoint import key

SOURCE, LABEL = "{source}", "{label}"

_FIXED_FIELDS = ("messages", "model", "n", "stream")


class EndpointOptions(Options):
    # A refused address may hold a password.
    model_config = ConfigDict(hide_input_in_errors=True)

    url: str | None = Field(None, description="The server's address, up to and with /v1")
    model: str | None = Field(None, description="The model's name on that server")
    examples: int = Field(8, ge=0, description="Training examples in each prompt")
    system: str | None = Field(
        "Reply with one text and nothing else, in the language, style and length of your earlier "
        "replies.",
        description="The system message; none sends no such message",
    )
    prompt: str = Field(
        "Write a new text.", description="What asks for a sample, perhaps of a {label}"
    )
    template: str = Field(
        SOURCE, description="What asks for the reply to a {source}, or for its rest"
    )
    max_tokens: int | None = Field(
        None, ge=1, description="Of an answer; none allows about twice the longest training text"
    )
    extra: dict[str, JsonValue] | None = Field(
        None, description="More fields of the request, as JSON; null leaves a field out"
    )
    concurrency: int = Field(8, ge=1, le=256, description="Calls at a time")
    max_calls: int | None = Field(None, ge=0, description="The most that one run of a cell makes")
    retries: int = Field(10, ge=0, description="Of a call that fails for a passing reason")
    timeout: float = Field(300, gt=0, le=86_400, description="Seconds to wait for an answer")

    unrecorded: ClassVar[frozenset[str]] = frozenset(
        {"concurrency", "max_calls", "retries", "timeout"}
    )

    @field_validator("url")
    @classmethod
    def _without_last_slash(cls, url: str | None) -> str | None:
        """Both spellings are then one cell, with one store of answers."""
        return url and url.rstrip("/")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not (self.url and self.model):
            raise ValueError(
                f"{'model' if self.url else 'url'} has no default. Name the server and its model: "
                "--set endpoint.url=http://HOST:PORT/v1 --set endpoint.model=NAME"
            )
        _check_address(self.url)
        if key.is_in(str([self.url, self.extra])):
            raise ValueError(f"an option holds the key. Give it in {key.VARIABLE} alone")
        if SOURCE not in self.template:
            raise ValueError(f"the template lacks {SOURCE}. Write that where the source belongs")
        if fixed := [name for name in _FIXED_FIELDS if name in (self.extra or {})]:
            raise ValueError(f"extra cannot change the field {fixed[0]}. Take it out")
        return self


def _check_address(url: str) -> None:
    if any(mark in url for mark in "@?#"):
        raise ValueError(
            "the url is published with the row, so it may hold no user, password or query. "
            f"End it with /v1, and give the key in {key.VARIABLE}"
        )
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or url.endswith("/completions"):
        raise ValueError("the url must have the form http://HOST:PORT/v1 or https://HOST/v1")
