"""Whether a length-aware model writes as many tokens as it is asked for."""

import numpy as np

from textgen_bench import (
    Decoding,
    Evaluation,
    LengthAware,
    Measurement,
    Metric,
    NotApplicableError,
    Options,
    tokenise,
)

_MOST_LENGTHS = 1000


class LengthCorrelation(Metric[Options]):
    def measure(self, evaluation: Evaluation) -> Measurement:
        model, corpus = evaluation.model, evaluation.corpus
        assert isinstance(model, LengthAware) and corpus is not None
        # Real lengths, so that a model cannot raise the correlation by widening its own prior.
        asked = [len(sentence) for sentence in corpus.valid.sentences[:_MOST_LENGTHS]]
        if len(set(asked)) < 2:
            raise NotApplicableError("all validation sentences have the same length.")
        texts = model.sample_at_lengths(asked, evaluation.seed, evaluation.decoding or Decoding())
        written = [len(tokenise(text, evaluation.tokeniser)) for text in texts]
        correlation = np.corrcoef(asked, written)[0, 1] if len(set(written)) > 1 else 0
        return Measurement({"length-correlation": float(correlation)}, {"lengths": len(asked)})
