"""Call each capability of a trained model, and hold what comes back to its count and type."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from textgen_bench._core import capabilities
from textgen_bench._core.dataset import Split
from textgen_bench._core.posterior import Posterior
from textgen_bench.testing._verdicts import require

_COUNT = 23
_CONTINUATIONS = 3


def outputs_of(model: object, split: Split, seed: int = 0) -> dict[str, Any]:
    """By method, as plain lists, so that two calls can be compared."""
    outputs = dict(_calls(model, split, seed))
    require(
        outputs,
        "It has no capability. Add sample(count, seed, decoding), or all the methods of another.",
    )
    return outputs


def _calls(model: object, split: Split, seed: int) -> Iterator[tuple[str, Any]]:
    size, lengths = len(split), list(map(len, split.sentences))
    decoding = capabilities.Decoding()
    if isinstance(model, capabilities.Sampler):
        yield _texts("sample", model.sample(_COUNT, seed, decoding), _COUNT)
    if isinstance(model, capabilities.LabelSampler) and split.labels:
        yield _texts("sample_labelled", model.sample_labelled(split.labels, seed, decoding), size)
    if isinstance(model, capabilities.Continuer):
        prompts = [sentence[: 1 + row % 3] for row, sentence in enumerate(split.sentences)]
        yield _texts("continue_prompts", model.continue_prompts(prompts, seed, decoding), size)
    if isinstance(model, capabilities.FineTuned):
        earlier = model.pretrained()
        require(isinstance(earlier, capabilities.Sampler), "pretrained() must return a Sampler.")
        yield _texts("pretrained().sample", earlier.sample(_COUNT, seed, decoding), _COUNT)
    if isinstance(model, capabilities.Likelihood):
        yield _losses("negative_log_likelihood", model.negative_log_likelihood(split), size)
    if isinstance(model, capabilities.LatentModel):
        posterior = model.encode(split)
        require(isinstance(posterior, Posterior), "encode() must return a Posterior.")
        shape = (size, np.shape(posterior.mean)[-1])
        yield _numbers("encode", [posterior.mean, np.exp(posterior.log_variance)], (2, *shape))
        yield _losses("reconstruction_loss", model.reconstruction_loss(split, posterior.mean), size)
        yield _texts("decode", model.decode(posterior.mean, lengths), size)
    if isinstance(model, capabilities.LengthAware):
        yield _texts("sample_at_lengths", model.sample_at_lengths(lengths, seed, decoding), size)
        yield _losses("length_loss", model.length_loss(lengths), size)
    if isinstance(model, capabilities.Completer):
        known = Split(
            [sentence[:1] for sentence in split.sentences],
            split.tags and [tags[:1] for tags in split.tags],
        )
        prefixes = capabilities.Prefixes(known=known, words=1, lengths=[2] * size)
        hidden = [sentence[-1:] for sentence in split.sentences]
        yield _losses("completion_loss", model.completion_loss(prefixes, hidden), size)
        lists = model.complete(prefixes, _CONTINUATIONS)
        require(len(lists) == size, "complete() must return one list for each prefix.")
        yield "complete", [_texts("complete", each, _CONTINUATIONS)[1] for each in lists]
    if isinstance(model, capabilities.Responder):
        sources = split.sources or split.sentences
        yield "respond", [_texts("respond", model.respond(sources, s), size) for s in (None, seed)]
    if isinstance(model, capabilities.Attentive):
        source, output = (split.sources or split.sentences)[0], split.sentences[0]
        yield _numbers("attention", model.attention(source, output), (len(output), len(source)))
    if isinstance(model, capabilities.Ranker):
        queries = Split(split.sentences[:1], split.tags and split.tags[:1])
        yield _numbers("relevance", model.relevance(queries, split), (1, size))


def _texts(method: str, texts: Sequence[str], count: int) -> tuple[str, list[str]]:
    returned = [texts] if isinstance(texts, str) else list(texts)
    require(
        len(returned) == count,
        f"{method}() gave {len(returned)} texts when asked for {count}. Return exactly that many.",
    )
    for text in returned:
        require(
            isinstance(text, str),
            f'{method}() gave a {type(text).__name__}. Return strings, such as " ".join(words).',
        )
    return method, returned


def _numbers(method: str, numbers: Any, shape: tuple[int, ...]) -> tuple[str, Any]:
    array = np.asarray(numbers, dtype=float)
    require(array.shape == shape, f"{method}() gave the shape {array.shape}. Return {shape}.")
    require(
        np.isfinite(array).all(), f"{method}() gave NaN or infinity. Smooth or clip its values."
    )
    return method, array.tolist()


def _losses(method: str, losses: Any, count: int) -> tuple[str, Any]:
    _, values = _numbers(method, losses, (count,))
    require(
        isinstance(losses, np.ndarray) and min(values) >= 0,
        f"{method}() must give a numpy array of nats, none below 0. Negate log probabilities.",
    )
    return method, values
