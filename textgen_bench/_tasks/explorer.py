"""What can be asked of a trained model."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from textgen_bench._core.capabilities import (
    Attentive,
    Completer,
    Decoding,
    LabelSampler,
    LatentModel,
    LengthAware,
    Prefixes,
    Ranker,
    Responder,
    Sampler,
)
from textgen_bench._core.dataset import Corpus, Sentence, Split, Tagger
from textgen_bench._core.errors import InputError, unknown_name
from textgen_bench._core.labels import in_real_shares
from textgen_bench._core.posterior import Posterior
from textgen_bench._core.retrieval import rank_documents
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._plugins.registry import installed
from textgen_bench._tasks.attention import AttentionMap

logger = logging.getLogger(__name__)

_LIMITS = {
    "count": (1, 100_000),
    "suggestions": (1, 100),
    "length": (1, 1000),
    "words": (1, 50),
    "steps": (2, 1000),
    "seed": (0, 2**32 - 1),
    "noise": (0, 1000),
    "temperature": (0.01, 100),
    "top_k": (1, 10**9),
    "top_p": (1e-9, 1),
}
_MOST_PROMPT_TOKENS = 1000
_MOST_MAPPED_TOKENS = 200


@dataclass(frozen=True, kw_only=True)
class Hit:
    id: str
    title: str


class Explorer:
    """A trained model, as `explore` returns it. Texts come back as tokens joined by spaces."""

    def __init__(
        self,
        name: str,
        model: Any,
        corpus: Corpus,
        tagger: Tagger | None,
        models_with: Callable[[tuple[type, ...]], Iterable[str]] = lambda _: (),
        warn: Callable[[str], object] = logger.warning,
    ) -> None:
        self._name, self.model, self.corpus, self._tagger = name, model, corpus, tagger
        self._models_with, self._warn = models_with, warn
        self._tokenise = partial(tokenise, tokeniser=corpus.tokeniser)

    def sample(
        self,
        count: int = 10,
        *,
        length: int | None = None,
        seed: int = 0,
        decoding: Decoding | None = None,
    ) -> list[str]:
        """New sentences. A length-aware model can be told their `length`, in tokens."""
        how = decoding or Decoding()
        _check(count=count, length=length, seed=seed)
        _check(temperature=how.temperature, top_k=how.top_k, top_p=how.top_p)
        if length is None:
            return list(self._able_to("sample", Sampler).sample(count, seed, how))
        model = self._able_to("be told a length", LengthAware)
        return list(model.sample_at_lengths([length] * count, seed, how))

    def sample_labelled(
        self, count: int = 10, *, seed: int = 0, decoding: Decoding | None = None
    ) -> list[tuple[str, str]]:
        """New texts, each with its label. The classes have their shares of the training text."""
        how = decoding or Decoding()
        _check(count=count, seed=seed)
        _check(temperature=how.temperature, top_k=how.top_k, top_p=how.top_p)
        if not self.corpus.train.labels:
            raise InputError(f"{self._name} was trained on no labels. Give its run --labels.")
        model = self._able_to("write for a label", LabelSampler)
        labels = in_real_shares(self.corpus.train.labels, count)
        return list(zip(model.sample_labelled(labels, seed, how), labels, strict=True))

    def encode(self, text: str) -> Posterior:
        return self._encode(text)[0]

    def reconstruct(self, text: str, *, grammar: str | None = None) -> str:
        """Encode and decode `text`, with the grammar latent and length of `grammar` if given."""
        posterior, lengths = self._encode(text, *([] if grammar is None else [grammar]))
        latents = posterior.mean[:1].copy()
        if grammar is not None:
            columns = self._part(posterior, "grammar")
            latents[:, columns] = posterior.mean[1, columns]
        return self._decode(latents, lengths[-1:])[0]

    def interpolate(self, first: str, second: str, *, steps: int = 7) -> list[str]:
        """Sentences at even steps on the line between two posterior means, ends included."""
        _check(steps=steps)
        posterior, (short, long) = self._encode(first, second)
        lengths = np.linspace(short, long, steps).round().astype(int).tolist()
        return self._decode(np.linspace(posterior.mean[0], posterior.mean[1], steps), lengths)

    def neighbours(
        self,
        text: str,
        count: int = 5,
        *,
        noise: float = 1.0,
        vary: str | None = None,
        seed: int = 0,
    ) -> list[str]:
        """Sentences from near the posterior mean, at `noise` times the posterior's own spread.

        `vary` names the one latent to move, such as `content` or `grammar`.
        """
        _check(count=count, noise=noise, seed=seed)
        posterior, lengths = self._encode(text)
        columns = slice(None) if vary is None else self._part(posterior, vary)
        latents = posterior.mean.repeat(count, axis=0)
        spread = noise * np.exp(posterior.log_variance / 2)
        moves = spread * np.random.default_rng(seed).standard_normal(latents.shape)
        latents[:, columns] += moves[:, columns]
        return self._decode(latents, lengths * count)

    def complete(self, text: str, count: int = 5, *, words: int = 1) -> list[str]:
        """The likeliest next `words` words, best first.

        A length-aware model is told that the sentence ends with them, or with a full stop after
        them if most training sentences have one.
        """
        _check(suggestions=count, words=words)
        model, known = self._able_to("complete a sentence", Completer), self._read(text)
        trained = self.corpus.train.sentences
        stop = 2 * sum(sentence[-1] == "." for sentence in trained) > len(trained)
        length = len(known.sentences[0]) + words + stop
        return list(model.complete(Prefixes(known=known, words=words, lengths=[length]), count)[0])

    def search(self, query: str, count: int = 10) -> list[Hit]:
        """The documents of the model's dataset that best match `query`."""
        _check(count=count)
        model = self._able_to("rank documents", Ranker, LatentModel)
        if (collection := self.corpus.collection) is None:
            raise InputError(f"{self._name} has no documents. Use a dataset such as cranfield.")
        ids, texts = list(collection.documents), collection.documents.values()
        documents = Split.of(list(map(self._tokenise, texts)), self._tagger)
        # A ranker reads the documents themselves, so it knows their words too.
        indexed = documents.sentences if isinstance(model, Ranker) else ()
        (ranking,) = rank_documents(model, self._read(query, also_known=indexed), documents)
        titles = collection.titles or collection.documents
        return [Hit(id=ids[place], title=titles.get(ids[place], "")) for place in ranking[:count]]

    def respond(self, text: str, count: int = 5, *, seed: int | None = 0) -> list[str]:
        """Draws of the model's reply to `text`. With no `seed`, the likeliest reply alone."""
        _check(count=count, seed=seed)
        model, source = self._able_to("respond", Responder), self._read_source(text)
        replies = list(model.respond([source] * (1 if seed is None else count), seed))
        if len(replies) > 1 and len(set(replies)) == 1:
            self._warn(f"{self._name} gave the same reply every time.")
        return replies

    def attention(self, text: str) -> AttentionMap:
        """Where the model looks in `text` as it writes its likeliest reply."""
        model, source = self._able_to("show its attention", Attentive), self._tokens(text)[0]
        output = self._tokenise(self._able_to("respond", Responder).respond([source], None)[0])
        if not output or len(source) > _MOST_MAPPED_TOKENS:
            raise InputError(
                f"A map needs a reply, and at most {_MOST_MAPPED_TOKENS} source tokens."
            )
        return AttentionMap(source=source, output=output, weights=model.attention(source, output))

    def _able_to(self, deed: str, *capabilities: type) -> Any:
        if not isinstance(self.model, capabilities):
            others = ", ".join(self._models_with(capabilities))
            raise InputError(f"{self._name} cannot {deed}. Models that can: {others or 'none'}.")
        return self.model

    def _read(self, *texts: str, also_known: Sequence[Sentence] = ()) -> Split:
        sentences = self._tokens(*texts)
        parts = set(re.findall(r"\w+", " ".join(map(" ".join, also_known))))
        self._warn_of(
            word
            for sentence in sentences
            for word in sentence
            if word not in self.corpus.word_counts
            and not (parts and parts.issuperset(re.findall(r"\w+", word)))
        )
        return Split.of(sentences, self._tagger)

    def _read_source(self, text: str) -> Sentence:
        (source,) = self._tokens(text)
        seen = set(chain.from_iterable(self.corpus.train.sources or ()))
        self._warn_of(word for word in source if word not in seen)
        return source

    def _tokens(self, *texts: str) -> list[Sentence]:
        sentences = list(map(self._tokenise, texts))
        if not all(0 < len(sentence) <= _MOST_PROMPT_TOKENS for sentence in sentences):
            raise InputError(f"A prompt must have from 1 to {_MOST_PROMPT_TOKENS} words.")
        return sentences

    def _warn_of(self, unknown: Iterable[str]) -> None:
        if words := dict.fromkeys(unknown):
            self._warn(f"{self._name} has never seen: {', '.join(words)}")

    def _encode(self, *texts: str) -> tuple[Posterior, list[int]]:
        model, split = self._able_to("encode a sentence", LatentModel), self._read(*texts)
        return model.encode(split), list(map(len, split.sentences))

    def _decode(self, latents: Any, lengths: Sequence[int]) -> list[str]:
        return list(self._able_to("encode a sentence", LatentModel).decode(latents, lengths))

    def _part(self, posterior: Posterior, name: str) -> slice:
        if not posterior.parts:
            others = [spec.name for spec in installed().models.values() if name in spec.latents]
            raise InputError(
                f"{self._name} has one latent, and none for {name} alone. "
                f"Models that have: {', '.join(others) or 'none'}."
            )
        if name not in posterior.parts:
            raise unknown_name("latent", name, posterior.parts)
        return posterior.parts[name]


def _check(**values: float | None) -> None:
    for name, value in values.items():
        low, high = _LIMITS[name]
        if value is not None and not low <= value <= high:
            raise InputError(f"{name} cannot be {value}. Give a number from {low:,} to {high:,}.")
