"""One request to OpenAI's chat API, and what its response means.

The `openai` package is not used: it follows redirects, adds headers from other variables of the
environment, and lets each thread wait out a rate limit by itself.
"""

import ipaddress
import json
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry
from urllib3.exceptions import InvalidHeader

from textgen_bench import TgbenchError
from tgbench_endpoint import key
from tgbench_endpoint.answers import Answer
from tgbench_endpoint.options import EndpointOptions

_SECONDS_TO_CONNECT = 10
_LONGEST_QUOTE = 300


class BusyError(TgbenchError):
    """The server turned the call away for now, and so did not charge for it."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimitError(BusyError):
    """It did so because the calls are too many."""


class NoAnswerError(TgbenchError):
    """The connection failed, or what came back was no chat completion."""


class BadRequestError(TgbenchError):
    """The server does not accept something in the request."""

    def __init__(self, message: str, fields: list[str]) -> None:
        super().__init__(message)
        self.fields = fields
        """Those of the request that the server's complaint names."""


class Chat:
    def __init__(self, options: EndpointOptions) -> None:
        self._options = options
        self._session = requests.Session()
        self._session.mount(str(options.url), HTTPAdapter(pool_maxsize=options.concurrency))
        # Given as `auth`, because requests would otherwise put a password from .netrc in its place.
        self._session.auth = _authorise
        # A proxy would get the key and the prompts, and could not reach this machine's server.
        host = urlsplit(str(options.url)).hostname or ""
        self._proxies = {"no_proxy": host} if _is_this_machine(host) else {}

    def complete(self, body: Mapping[str, Any]) -> Answer:
        url, timeout = self._options.url, self._options.timeout
        try:
            response = self._session.post(
                f"{url}/chat/completions",
                json=body,
                timeout=(_SECONDS_TO_CONNECT, timeout),
                allow_redirects=False,
                proxies=dict(self._proxies),
            )
        except requests.ReadTimeout:
            raise NoAnswerError(
                f"{url} did not answer in {timeout:g} seconds. "
                "Raise endpoint.timeout, or lower endpoint.concurrency."
            ) from None
        except (requests.RequestException, ValueError) as error:
            raise NoAnswerError(
                f"Cannot reach {url} ({_quoted(_first_cause(error))}). "
                "Check endpoint.url, and that the server is running."
            ) from None
        try:
            content = json.loads(response.content)  # It is UTF-8, whatever its header says.
        except ValueError:
            content = None
        if _error_in(content).get("code") == "content_filter":
            return Answer("")  # Azure's filter answers with status 400, and always will.
        if response.status_code != 200:
            raise self._failure(response, content, body)
        try:
            return _answer_in(content)
        except (LookupError, TypeError, AttributeError):
            raise NoAnswerError(
                f"{url} sent no chat completion ({_quoted(_complaint(response, content))}). "
                "Check that endpoint.url ends with the API's /v1."
            ) from None

    def close(self) -> None:
        self._session.close()

    def _failure(
        self, response: requests.Response, content: Any, body: Mapping[str, Any]
    ) -> TgbenchError:
        status, error = response.status_code, _error_in(content)
        answered = f"{self._options.url} answered {status}"
        if status == 401:  # Its message is left out, because some quote a part of the key.
            state = "Check the key in" if key.header() else "It needs a key: set"
            return TgbenchError(f"{answered} (unauthorised). {state} {key.VARIABLE}.")
        if response.is_redirect:
            place = re.sub(r"//[^/]*@", "//", response.headers["Location"]).partition("?")[0]
            return TgbenchError(
                f"{answered}, a redirect to {_quoted(place)}. The key and the prompts go to "
                "endpoint.url alone, so set that to the new address if you trust it."
            )
        complaint = _complaint(response, content)
        answered += f" ({_quoted(complaint)})."
        if "insufficient_quota" in (error.get("type"), error.get("code")):  # No waiting cures it.
            return TgbenchError(f"{answered} Add credit to the account.")
        if status in (408, 409, 429) or status >= 500:
            return (RateLimitError if status == 429 else BusyError)(
                f"{answered} Try later, or lower endpoint.concurrency.", _retry_after(response)
            )
        if status in (400, 422):
            words = re.findall(r"\w+", str(error.get("param") or complaint))
            return BadRequestError(answered, [name for name in body if name in words])
        return TgbenchError(f"{answered} Check endpoint.url, endpoint.model and {key.VARIABLE}.")


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def _authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers.update(key.header())
    return request


def _answer_in(content: Any) -> Answer:
    choice = content["choices"][0]
    ending = choice.get("finish_reason")
    if ending == "content_filter":
        return Answer("")
    if ending == "error":
        raise LookupError
    # It is null after a refusal, a call of a tool, or reasoning that used up all the tokens.
    text = choice["message"].get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    # JSON can hold half of a surrogate pair, which no UTF-8 file can.
    text = text.strip().encode(errors="replace").decode()
    return Answer(key.without_key(text) if key.is_in(text) else text, ending == "length")


def _error_in(content: Any) -> Mapping[str, Any]:
    """OpenAI's shape is {"error": {"message": ...}}. Others give the inner part, or a string."""
    error = content.get("error") or content if isinstance(content, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _complaint(response: requests.Response, content: Any) -> str:
    error = _error_in(content)
    return str(error.get("message") or error.get("detail") or content or response.text)


def _first_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)


def _quoted(text: str) -> str:
    """The server's words on one line. The key goes first, so that no part of it outlasts a cut."""
    shown = "".join(c if c.isprintable() else " " for c in key.without_key(text))
    return textwrap.shorten(shown, _LONGEST_QUOTE, placeholder=" …").rstrip(".") or "no message"


def _retry_after(response: requests.Response) -> float | None:
    """The header gives seconds or a date. Some servers give a fraction, against the standard."""
    value = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    with suppress(InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(value)
    return None
