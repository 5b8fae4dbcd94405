"""Batches. Sentences are grouped by length, so only paragraphs are ever padded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from textgen_bench import Floats, Sentence
from textgen_bench.toolkit._vocabulary import BOUNDARY, Vocabulary, rows_by_length

# Without gradients, the batch is as large as the softmax's memory comfortably allows.
_INFERENCE_TOKENS = 2048
# With a median length over this, the texts are paragraphs, and too few of them share a length.
_LONGEST_SENTENCE = 60
# A batch of paragraphs holds about as many tokens as one of sentences. Larger ones are no faster on
# a CPU, and leave a small corpus too few steps in an epoch.
_TOKENS_PER_PLACE = 24
# So one network learns both each class and the whole corpus (Ho and Salimans 2022).
_LABELS_HIDDEN = 0.25


@dataclass(frozen=True)
class Batch:
    """Some sentences, as ids on the model's device.

    >>> batch = Batch(torch.arange(2), torch.tensor([[0, 5, 6, 0], [0, 7, 0, 0]]).T, padded=True)
    >>> batch.lengths, batch.total(torch.ones(3, 2))
    (tensor([2, 1]), tensor([3., 2.]))
    """

    rows: Tensor
    """Each sentence's position in its split."""
    ids: Tensor
    """Time by sentence, with `BOUNDARY` at both ends."""
    padded: bool = False
    """Whether more `BOUNDARY` ids may follow a text's end, as in training on paragraphs."""
    labelled: bool = False
    """Whether a class's id may stand in place of the first `BOUNDARY`, as in training on labels."""

    @property
    def size(self) -> int:
        return self.ids.shape[1]

    @property
    def lengths(self) -> Tensor:
        """The words in each sentence."""
        return (self.targets != BOUNDARY).sum(0)

    @property
    def targets(self) -> Tensor:
        """What follows each of `ids[:-1]`."""
        return self.ids[1:]

    def total(self, values: Tensor) -> Tensor:
        """From a value for each of `targets`, each sentence's sum over its words and end mark."""
        values = values.reshape(-1, self.size)
        if self.padded:
            positions = torch.arange(len(values), device=values.device).unsqueeze(1)
            values = values.masked_fill(positions > self.lengths, 0)
        return values.sum(0)


class Batcher:
    """The sentences of one split, encoded once and kept on `device`."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        vocabulary: Vocabulary,
        device: str,
        labels: Sequence[str] | None = None,
    ) -> None:
        self._vocabulary, self._labels = vocabulary, labels if vocabulary.labels else None
        ids = list(map(vocabulary.encode, sentences))
        self._holds_paragraphs = median([len(each) - 2 for each in ids] or [0]) > _LONGEST_SENTENCE
        self._buckets = [
            Batch(
                torch.tensor(rows, device=device),
                torch.tensor([ids[row] for row in rows], device=device).T,
            )
            for rows in rows_by_length(ids)
        ]

    def for_training(self, batch_size: int, unknown_rate: float) -> list[Batch]:
        """A new shuffle, in which some once-seen words are unknown so that this id is learned.

        A batch has up to `batch_size` sentences of one length. Paragraphs of nearly one length are
        padded into batches of up to 24 times `batch_size` tokens.
        If the vocabulary has labels, three sentences in four start with the id of theirs.
        """
        shuffled = []
        for bucket in self._buckets:
            order = torch.randperm(bucket.size, device=bucket.ids.device)
            ids = self._vocabulary.hide_once_seen(bucket.ids[:, order], unknown_rate)
            shuffled.append(replace(bucket, rows=bucket.rows[order], ids=ids))
        if self._holds_paragraphs:
            batches = list(_packed(shuffled, batch_size * _TOKENS_PER_PLACE))
        else:
            batches = [batch for bucket in shuffled for batch in _cut(bucket, batch_size)]
        if self._labels:
            starts = torch.tensor(self._vocabulary.label_ids(self._labels)).to(batches[0].ids)
            starts[torch.rand(len(starts), device=starts.device) < _LABELS_HIDDEN] = BOUNDARY
            batches = [
                replace(each, ids=torch.cat([starts[None, each.rows], each.targets]), labelled=True)
                for each in batches
            ]
        return [batches[index] for index in torch.randperm(len(batches)).tolist()]

    def for_inference(self) -> list[Batch]:
        """Never padded, so that no sentence's result depends on the others."""
        return [
            batch
            for bucket in self._buckets
            for batch in _cut(bucket, max(1, _INFERENCE_TOKENS // len(bucket.ids)))
        ]

    @torch.no_grad()
    def per_sentence(self, compute: Callable[[Batch], Tensor]) -> Floats:
        """What `compute` gives for each sentence, in the order of the split."""
        batches = self.for_inference()
        values = torch.cat([compute(batch) for batch in batches])
        order = torch.cat([batch.rows for batch in batches]).argsort()
        return np.asarray(values[order].cpu().numpy(), dtype=np.float64)


def _cut(bucket: Batch, size: int) -> list[Batch]:
    parts = -(-bucket.size // size)
    pieces = zip(bucket.rows.tensor_split(parts), bucket.ids.tensor_split(parts, 1), strict=True)
    return [Batch(rows, ids.contiguous()) for rows, ids in pieces]


def _packed(buckets: Sequence[Batch], tokens: int) -> Iterator[Batch]:
    """`buckets` come shortest first, so each batch is as long as its last text."""
    rows = torch.cat([bucket.rows for bucket in buckets])
    texts = [ids for bucket in buckets for ids in bucket.ids.T]
    start = 0
    for stop in range(1, len(texts) + 1):
        if stop == len(texts) or (stop + 1 - start) * len(texts[stop]) > tokens:
            ids = pad_sequence(texts[start:stop], padding_value=BOUNDARY)
            yield Batch(rows[start:stop], ids, padded=True)
            start = stop
