"""Take a prompt off the text that begins with it."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import regex

from textgen_bench._core.errors import InputError
from textgen_bench._data.normal_form import normalise, one_spelling

logger = logging.getLogger(__name__)

_QUOTES = regex.compile(r"``|''|\p{Quotation_Mark}")
_WITHIN_WORD = regex.compile(r"\w\B\w", regex.WORD)
# A prompt that was cut by tokens may end within a word. "A" is still no prompt of "Apples".
_WORDS_TO_BE_SURE = 4


def without_own_prompts(samples: Sequence[str], prompts: Sequence[str], origin: str) -> list[str]:
    """A prompt goes as often as it stands there, since an echo and a repeat of it look alike."""
    if len(samples) != len(prompts):
        raise InputError(
            f"{origin} has {len(samples):,} samples and there are {len(prompts):,} prompts. "
            "Give the prompt of each sample on the same line."
        )
    rests = list(map(_after, samples, prompts))
    if echoes := sum(map(str.__ne__, samples, rests)):
        logger.info("%s: %d of %d samples lose their prompt.", origin, echoes, len(samples))
    return rests


def split_prompts(texts: Sequence[str], prompts: Sequence[str]) -> list[tuple[str, str]]:
    """Of each text, the longest prompt that it begins with, or "", and the rest."""
    by_key = {key: prompt for prompt in prompts if (key := _key(prompt))}
    head, lengths = min(map(len, by_key), default=0), defaultdict[str, set[int]](set)
    for key in by_key:
        lengths[key[:head]].add(len(key))

    def split(text: str) -> tuple[str, str]:
        key = _key(text)
        for length in sorted(lengths.get(key[:head], ()), reverse=True):
            if (prompt := by_key.get(key[:length])) and (rest := _after(text, prompt)) != text:
                return prompt, rest
        return "", text

    return list(map(split, texts))


def _key(text: str) -> str:
    """Decoding changes case, spaces and the style of quotes."""
    return _QUOTES.sub('"', one_spelling(normalise(text))).replace(" ", "")


def _after(text: str, prompt: str) -> str:
    wanted, key = _key(prompt), _key(text)
    while wanted and key.startswith(wanted):
        cut = len(prompt) if text.startswith(prompt) else _end_of(text, len(wanted))
        if _WITHIN_WORD.match(text, cut - 1) and len(prompt.split()) < _WORDS_TO_BE_SURE:
            break
        text, key = text[cut:].lstrip(), key[len(wanted) :]
    return text


def _end_of(text: str, length: int) -> int:
    """Where the longest start of `text` ends whose key is that long."""
    beyond = bisect_left(range(len(text) + 1), True, key=lambda n: len(_key(text[:n])) > length)
    return len(text[: beyond - 1].rstrip())
