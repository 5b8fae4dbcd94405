"""What a network pays to spell texts of any length."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from textgen_bench import Floats, NotApplicableError
from tgbench_huggingface.prompting import Format, Ids
from tgbench_huggingface.tuning import Lesson, losses

# The most tokens in one pass, each of which has a logit for the whole vocabulary.
_MOST_TOKENS = 1024
_BYTES = 256


@torch.inference_mode()
def text_losses(network: Any, format: Format, prompt: Ids, texts: Sequence[str]) -> Floats:
    """Nats of each whole text and its end mark, after the prompt."""
    targets = format.targets(texts)
    windows = [
        (row, window)
        for row, target in enumerate(targets)
        for window in _windows(network, format.context, prompt, target)
    ]
    windows.sort(key=lambda each: sum(map(len, each[1])))
    total = np.array(
        [_spelling(format.tokeniser, *each) for each in zip(texts, targets, strict=True)]
    )
    while windows:
        size = max(1, _MOST_TOKENS // sum(map(len, windows[-1][1])))
        rows, lessons = zip(*windows[-size:], strict=True)
        np.add.at(total, list(rows), losses(network, lessons).cpu().numpy())
        del windows[-size:]
    return total


def _spelling(tokeniser: Any, text: str, target: Ids) -> float:
    """An unknown token is not free: each byte that it hides, and their end, is a blind guess."""
    known = [id for id in target[:-1] if id != tokeniser.unk_token_id]
    if not (unknown := len(target) - 1 - len(known)):
        return 0.0
    whole, kept = (len("".join(t.split()).encode()) for t in (text, tokeniser.decode(known)))
    return (max(whole - kept, unknown) + unknown) * math.log(_BYTES + 1)


def _windows(network: Any, context: int, prompt: Ids, target: Ids) -> Iterator[Lesson]:
    """After the first, each token has at least half of the context before it."""
    if network.config.is_encoder_decoder:
        if len(target) > context:
            raise NotApplicableError(
                f"a text passes the {context} tokens that the model can write."
            )
        yield Lesson(prompt, target)
        return
    ids, done = prompt + target, len(prompt)
    while done < len(ids):
        start = 0 if done == len(prompt) else done - context // 2
        end = min(len(ids), start + context)
        yield Lesson(ids[start:done], ids[done:end])
        done = end
