"""Write sentences with a decoder."""

import torch
from torch import Tensor

from textgen_bench import Decoding, TgbenchError
from tgbench_neural.decoder import Given, State, WordDecoder
from tgbench_neural.softmax import draw_from
from tgbench_neural.truncation import truncated
from tgbench_neural.vocabulary import BOUNDARY, UNKNOWN, Vocabulary

_ROWS_AT_ONCE = 512


@torch.no_grad()
def generate(
    decoder: WordDecoder,
    vocabulary: Vocabulary,
    given: Given,
    decoding: Decoding,
    seed: int,
    limit: int,
) -> list[str]:
    """One sentence per row of `given`. One that has not ended after `limit` words is cut there."""
    generator = torch.Generator().manual_seed(seed)
    chunks = torch.split(
        torch.arange(len(given.lengths), device=given.lengths.device), _ROWS_AT_ONCE
    )
    return [
        vocabulary.text(ids)
        for rows in chunks
        for ids in _generate_ids(decoder, given.select(rows), decoding, generator, limit).tolist()
    ]


def _generate_ids(
    decoder: WordDecoder, given: Given, decoding: Decoding, generator: torch.Generator, limit: int
) -> Tensor:
    written = given.lengths.new_full((len(given.lengths), limit), BOUNDARY)
    unfinished = torch.arange(len(written), device=written.device)
    words = written[:, 0].clone()
    state: State | None = None
    for position in range(limit):
        log_probabilities, state = decoder.step(words, given, position, state)
        words = _choose(log_probabilities, decoding, generator)
        written[unfinished, position] = words
        going = (words != BOUNDARY).nonzero().squeeze(1)
        if not len(going):
            break
        unfinished, words, given = unfinished[going], words[going], given.select(going)
        state = (state[0][:, going], state[1][:, going])
    return written


def _choose(log_probabilities: Tensor, decoding: Decoding, generator: torch.Generator) -> Tensor:
    if log_probabilities[:, BOUNDARY].isnan().any():
        raise TgbenchError("The model's probabilities are NaN. Train it at a lower learning_rate.")
    log_probabilities[:, UNKNOWN] = -torch.inf
    if decoding.greedy:
        return log_probabilities.argmax(1)
    weights = (log_probabilities / decoding.temperature).softmax(1)
    if decoding.top_k or decoding.top_p:
        weights = torch.from_numpy(truncated(weights.cpu().numpy(), decoding)).to(weights.device)
    return draw_from(weights, generator)
