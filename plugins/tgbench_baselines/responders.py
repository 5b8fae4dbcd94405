"""Ways to respond that learn no language. A trained model should beat them."""

import json
from collections.abc import Sequence
from pathlib import Path

from textgen_bench import Model, Options, Sentence, Training, TrainingData
from tgbench_baselines import EchoOptions

# Bounds the table of similarities.
_SOURCES_AT_ONCE = 256


class Echo(Model[EchoOptions]):
    def fit(self, data: TrainingData, training: Training) -> None:
        pass

    def save(self, folder: Path) -> None:
        pass

    def load(self, folder: Path) -> None:
        pass

    def respond(self, sources: Sequence[Sentence], seed: int | None) -> list[str]:
        return [" ".join(source[: self.options.tokens]) for source in sources]


class Nearest(Model[Options]):
    def fit(self, data: TrainingData, training: Training) -> None:
        self._index(data.train.sources or (), data.train.sentences)

    def save(self, folder: Path) -> None:
        (folder / "pairs.json").write_text(json.dumps([self._sources, self._targets]), "utf-8")

    def load(self, folder: Path) -> None:
        self._index(*json.loads((folder / "pairs.json").read_bytes()))

    def respond(self, sources: Sequence[Sentence], seed: int | None) -> list[str]:
        """By the cosine of TF-IDF vectors. The first of equally near sources wins."""
        replies = []
        for start in range(0, len(sources), _SOURCES_AT_ONCE):
            asked = self._vectoriser.transform(sources[start : start + _SOURCES_AT_ONCE])
            nearest = (asked @ self._vectors).toarray().argmax(axis=1)
            replies += [" ".join(self._targets[place]) for place in nearest]
        return replies

    def _index(self, sources: Sequence[Sentence], targets: Sequence[Sentence]) -> None:
        # Slow to import, and every plan looks at this module's classes.
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._sources, self._targets = sources, targets
        self._vectoriser = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        self._vectors = self._vectoriser.fit_transform(sources).T.tocsr()
