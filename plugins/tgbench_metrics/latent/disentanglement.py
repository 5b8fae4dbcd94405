"""How far equal noise on each latent changes a sentence's part-of-speech tags."""

from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from textgen_bench import (
    Evaluation,
    Floats,
    LatentModel,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    Sentence,
    tokenise,
)

# The prior's own standard deviation, and the highest level that Marques 2019 tried.
_NOISE = 1.0
_MOST_SENTENCES = 1000


class Disentanglement(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, corpus, tagger = evaluation.model, evaluation.corpus, evaluation.tagger
        assert isinstance(model, LatentModel) and corpus is not None and tagger is not None
        posterior = model.encode(corpus.valid)
        if len(posterior.parts) < 2:
            raise NotApplicableError("the model has only one latent.")
        means = posterior.mean[:_MOST_SENTENCES]
        lengths = [len(sentence) for sentence in corpus.valid.sentences[:_MOST_SENTENCES]]

        def tags(latents: Floats) -> list[Sentence]:
            texts = model.decode(latents, lengths)
            return list(tagger([tokenise(text, evaluation.tokeniser) for text in texts]))

        before = tags(means)
        scores = {}
        for name, columns in posterior.parts.items():
            moved = means.copy()
            noise = np.random.default_rng(evaluation.seed).standard_normal(moved[:, columns].shape)
            moved[:, columns] += _NOISE * noise
            scores[f"tag-change/{name}"] = fmean(
                map(Levenshtein.normalized_distance, before, tags(moved))
            )
        return Measurement(scores, {"noise": _NOISE, "sentences": len(means)}, headline=[])
