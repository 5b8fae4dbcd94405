"""Many calls at once: retries, the wait for a rate limit, refused fields, and the cap."""

import logging
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any

from textgen_bench import TgbenchError
from tgbench_endpoint.answers import Answer, StoredAnswers
from tgbench_endpoint.chat import BadRequestError, BusyError, Chat, NoAnswerError, RateLimitError
from tgbench_endpoint.options import EndpointOptions

logger = logging.getLogger("textgen_bench.endpoint")

Body = dict[str, Any]

# Ten waits then last over a minute, which outlasts a limit that is counted by the minute.
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 30.0
_LONGEST_RETRY_AFTER = 600
_WAIT_WORTH_A_WARNING = 10
_SECONDS_BETWEEN_REPORTS = 20
# An address that has never answered is more likely wrong than busy.
_RETRIES_OF_A_SILENT_SERVER = 2
_MOST_USELESS_AT_THE_START = 20
_API_DEFAULTS = {"temperature": 1, "top_p": 1}


class _StoppedError(Exception):
    """Another call failed, and its error is the one to report."""


class Caller:
    """What it learns of the server, and its count of calls, last from one batch to the next."""

    def __init__(self, options: EndpointOptions, stored: StoredAnswers) -> None:
        self._options = options
        self._stored = stored
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._calls = 0
        self._answers = 0
        self._seen_text = False
        self._paused_until = 0.0
        self._refused: set[str] = set()

    def fetch(self, ids: Sequence[str], body_of: Callable[[str], Body]) -> None:
        """Store an answer under each id. After a failure, calls under way end and are stored."""
        self._stop.clear()
        with (
            closing(Chat(self._options)) as chat,
            ThreadPoolExecutor(self._options.concurrency) as pool,
        ):

            def fetch_one(id: str) -> None:
                try:
                    self._keep(id, self._answer(chat, body_of(id)))
                except _StoppedError:
                    pass
                except BaseException:
                    self._stop.set()
                    raise

            # The first call goes alone, so that a wrong key or field is met once.
            alone = 0 if self._answers else 1
            try:
                for batch in (ids[:alone], ids[alone:]):
                    _await({pool.submit(fetch_one, id) for id in batch})
            finally:
                self._stop.set()
                pool.shutdown(cancel_futures=True)

    def _keep(self, id: str, answer: Answer) -> None:
        self._stored.add(id, answer)
        with self._lock:
            self._answers += 1
            self._seen_text |= bool(answer.text) and not answer.cut_off
            if self._answers >= _MOST_USELESS_AT_THE_START and not self._seen_text:
                raise TgbenchError(
                    f"The first {self._answers} answers were all "
                    + (
                        "cut off. Give it a higher endpoint.max_tokens: a model that reasons "
                        "before it answers may need thousands."
                        if answer.cut_off
                        else "empty. Check that it is a chat model, and accepts these prompts."
                    )
                )

    def _answer(self, chat: Chat, body: Body) -> Answer:
        failures, silences, answers_before = 0, 0, self._answers
        not_before, delay = 0.0, _FIRST_WAIT
        while True:
            self._wait(not_before)
            sent = self._accepted(body)
            self._count(1)
            try:
                return chat.complete(sent)
            except BadRequestError as error:
                self._count(-1)
                self._give_way(error, sent)
            except (BusyError, NoAnswerError) as error:
                if isinstance(error, BusyError):
                    self._count(-1)
                    self._pause_all(error.retry_after or 0)
                elif not self._answers:
                    silences += 1
                # A call that loses its turn to others is no sign that the server has failed.
                if isinstance(error, RateLimitError) and self._answers > answers_before:
                    failures, answers_before = 0, self._answers
                if failures >= self._options.retries or silences > _RETRIES_OF_A_SILENT_SERVER:
                    raise
                not_before = time.monotonic() + delay * random.uniform(1, 1.25)
                failures, delay = failures + 1, min(2 * delay, _LONGEST_WAIT)

    def _wait(self, not_before: float) -> None:
        while not self._stop.is_set():
            if (left := max(not_before, self._paused_until) - time.monotonic()) <= 0:
                return
            self._stop.wait(left)
        raise _StoppedError

    def _pause_all(self, seconds: float) -> None:
        """A rate limit is the account's, so every call waits, not only the one that met it."""
        if seconds > _LONGEST_RETRY_AFTER:
            raise TgbenchError(
                f"{self._options.url} asks for a wait of over {_LONGEST_RETRY_AFTER // 60} minutes "
                f"({seconds:.0f} seconds). Run the command again after that."
            ) from None
        with self._lock:
            now = time.monotonic()
            if seconds >= _WAIT_WORTH_A_WARNING and self._paused_until < now:
                logger.warning("%s asks for a wait of %.0f seconds.", self._options.url, seconds)
            self._paused_until = max(self._paused_until, now + seconds)

    def _count(self, change: int) -> None:
        """A call counts from when it is sent, unless the server then turns it away."""
        with self._lock:
            cap = self._options.max_calls
            if cap is not None and self._calls + change > cap:
                raise TgbenchError(
                    f"It needs more calls than endpoint.max_calls={cap} allows. "
                    "--dry-run counts those that remain."
                )
            self._calls += change

    def _accepted(self, body: Mapping[str, Any]) -> Body:
        """The same request, in a form that this server takes."""
        sent = dict(body)
        for name in self._refused & body.keys():
            if name == "max_tokens":
                sent.setdefault("max_completion_tokens", sent.pop(name))
            elif _can_go(name, body[name]):
                del sent[name]
        return sent

    def _give_way(self, error: BadRequestError, sent: Body) -> None:
        """Do without a refused field, unless the row would then claim a decoding that it lacks."""
        if harmless := [name for name in error.fields if _can_go(name, sent[name])]:
            self._refused = self._refused | set(harmless)
            return
        remedy = "Check endpoint.model and the prompt, which fewer endpoint.examples shorten."
        for name in set(error.fields) - {"model", "messages", "max_completion_tokens"}:
            remedy = (
                f"Run without this {name}, or have it left out, which the row's name then shows: "
                f"--set 'endpoint.extra={{\"{name}\":null}}'."
            )
        raise TgbenchError(f"{error} {remedy}") from None


def _await(calls: set[Future[None]]) -> None:
    while calls:
        ended, calls = wait(calls, _SECONDS_BETWEEN_REPORTS, FIRST_EXCEPTION)
        for call in ended:
            call.result()
        if calls:
            logger.info("waiting for %d answers", len(calls))


def _can_go(name: str, value: Any) -> bool:
    """Newer models know `max_tokens` by another name, and no server promises to obey a seed."""
    return name in ("max_tokens", "seed") or (name, value) in _API_DEFAULTS.items()
