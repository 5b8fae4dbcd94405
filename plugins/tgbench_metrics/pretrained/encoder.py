"""A sentence encoder that reads a text of any length."""

import math
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from textgen_bench import toolkit
from tgbench_metrics.pretrained.reader import Reader

# For the encoder's own marks, and for a word that splits differently once a window cuts it.
_SPARE_SHARE = 1 / 16


class Embedded(NamedTuple):
    vector: NDArray[np.float32]
    """Of unit length."""
    tokens: int
    unknown: int
    """The tokens that are outside the encoder's vocabulary."""


class Encoder(Reader[Embedded]):
    option = "encoder"

    def _load(self, source: "toolkit.Pretrained", device: str) -> None:
        from sentence_transformers import SentenceTransformer
        from transformers import PreTrainedModel

        self._model = SentenceTransformer(
            source.location, device=device, model_kwargs={"use_safetensors": True}, **source.safely
        ).float()
        network = next((m for m in self._model.modules() if isinstance(m, PreTrainedModel)), None)
        if network is None:
            raise ValueError("it is not a transformer")
        # sentence-transformers does not say whether it found every weight. It reads no pooler.
        source.network(type(network), unused=("pooler.",))
        self._room = int(self._model.max_seq_length * (1 - _SPARE_SHARE))

    def _read_batch(self, texts: list[str]) -> list[Embedded]:
        """The encoder would cut a long text, so its windows are embedded and averaged."""
        tokeniser = self._model.tokenizer
        split = tokeniser(
            texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        windows = list(map(self._windows, texts, split["offset_mapping"]))
        flat = [window for own in windows for window in own]
        vectors = self._model.encode(flat, show_progress_bar=False)
        sums = np.add.reduceat(vectors, np.cumsum([0, *map(len, windows[:-1])]))
        return [
            Embedded(total / np.linalg.norm(total), len(ids), ids.count(tokeniser.unk_token_id))
            for total, ids in zip(sums, split["input_ids"], strict=True)
        ]

    def _windows(self, text: str, spans: list[tuple[int, int]]) -> list[str]:
        """The fewest that fit, all of one size so that each token weighs the same."""
        count = math.ceil(len(spans) / self._room)
        cuts = [spans[len(spans) * window // count][0] for window in range(1, count)]
        return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


encoder = cache(Encoder)
