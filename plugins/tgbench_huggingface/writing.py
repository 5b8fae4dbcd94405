"""Have a network write, and read its answers."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
import transformers

from textgen_bench import Decoding, TgbenchError, clean_samples
from tgbench_huggingface.prompting import Format, Ids
from tgbench_huggingface.tuning import padded

_MOST_USELESS_AT_THE_START = 20


class Request(NamedTuple):
    prompt: Ids
    opening: Ids
    """The start of the answer, from which the network goes on."""


def write(
    network: Any, format: Format, requests: Sequence[Request], room: int, decoding: Decoding
) -> list[str]:
    tokeniser, name = format.tokeniser, format.options.source
    settings = _settings(network, tokeniser, room, decoding)
    texts, cut_off, done = [""] * len(requests), [False] * len(requests), list[int]()
    for rows in _batches(requests, format.options.batch_size, network.config.is_encoder_decoder):
        written = _generated(network, [requests[row] for row in rows], settings)
        for row, ids in zip(rows, written, strict=True):
            end = next((n for n, id in enumerate(ids) if id in settings.eos_token_id), None)
            # Marks stay for now, because some of them enclose reasoning.
            texts[row], cut_off[row] = tokeniser.decode(ids[:end]), end is None
        was_few, done = len(done) < _MOST_USELESS_AT_THE_START, done + rows
        if was_few and len(done) >= _MOST_USELESS_AT_THE_START and all(cut_off[r] for r in done):
            _require_an_answer([texts[row] for row in done], name)
    answers = clean_samples(texts, name, cut_off)
    special = [str(token) for token in tokeniser.added_tokens_decoder.values() if token.special]
    marks = re.compile(f" ?(?:{'|'.join(map(re.escape, [tokeniser.eos_token, *special]))})")
    return [format.text_in(marks.sub("", answer)) for answer in answers]


def _require_an_answer(cut_off: list[str], name: str) -> None:
    if not any(clean_samples(cut_off, name)):
        raise TgbenchError(
            f"The first {len(cut_off)} outputs of {name} were all cut off before an answer. "
            "A model that must reason first needs a server, and the model `endpoint`."
        )


def _batches(requests: Sequence[Request], size: int, encodes: bool) -> Iterator[list[int]]:
    """Of like lengths. A decoder's openings are not padded, so there they are equally long."""

    def opening(row: int) -> int:
        return len(requests[row].opening) * encodes

    order = sorted(range(len(requests)), key=lambda r: (opening(r), sum(map(len, requests[r]))))
    for _, group in groupby(order, opening):
        rows = list(group)
        yield from (rows[first : first + size] for first in range(0, len(rows), size))


def _generated(network: Any, requests: Sequence[Request], settings: Any) -> list[Ids]:
    given = {}
    if network.config.is_encoder_decoder:
        ids, start = padded([prompt for prompt, _ in requests]), 1 + len(requests[0].opening)
        if requests[0].opening:
            # The library puts the decoder's start mark before them.
            openings = [opening for _, opening in requests]
            given["decoder_input_ids"] = torch.tensor(openings, device=network.device)
    else:
        # A causal model goes on from its last token, so its padding comes first.
        ids = padded([prompt + opening for prompt, opening in requests], left=True)
        start = ids.shape[1]
    ids = ids.to(network.device)
    written = network.generate(
        ids.clamp(min=0), attention_mask=(ids >= 0).long(), generation_config=settings, **given
    )
    return list(written[:, start:].tolist())


def _settings(network: Any, tokeniser: Any, room: int, decoding: Decoding) -> Any:
    drawn = {
        "do_sample": True,
        "temperature": float(decoding.temperature),
        "top_k": decoding.top_k or 0,  # Left unset, it would be 50.
        "top_p": decoding.top_p or 1.0,
    }
    # A chat model may end its turn with a mark other than its tokeniser's end mark.
    end, own = tokeniser.eos_token_id, network.generation_config.eos_token_id
    others = [] if own is None else own if isinstance(own, list) else [own]
    return transformers.GenerationConfig(
        max_new_tokens=room,
        eos_token_id=[end, *others],
        pad_token_id=end,
        **({} if decoding.greedy else drawn),
    )
