"""What a row's page shows of its model at work. The prompts are the dataset plugin's own."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from textgen_bench._core.capabilities import Decoding, LengthAware
from textgen_bench._core.dataset import Corpus, Sentence, Tagger
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.words import words_of
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.documents import PageExamples, StoredExample
from textgen_bench._store.samples import corpus_places
from textgen_bench._tasks.explorer import Explorer
from textgen_bench._tasks.task import Example

# A target this short that follows this many different sources is common speech.
_STOCK_TOKENS, _STOCK_SOURCES = 7, 3
_MOST_LENGTHS, _DRAWS_PER_LENGTH = 30, 10


def examples_of(
    model: object, scorer: TaskScorer, tagger: Tagger | None, prompts: Sequence[str]
) -> PageExamples:
    corpus = scorer.corpus
    explorer = Explorer("", model, corpus, tagger, warn=lambda _: None)
    known, stock = corpus_places(corpus), _stock_replies(corpus)

    def screened(example: Example) -> StoredExample:
        texts: list[str | None] = list(example.texts)
        labels = list(example.labels)
        for i, text in enumerate(example.texts):
            if (sentence := tokenise(text, corpus.tokeniser)) in stock:
                continue
            if place := known.get(sentence):
                texts[i] = None
                if labels:
                    side, line = "source" if "source" in place else "text", place["index"] + 1
                    size = len(words_of(sentence))
                    labels[i] += f"; the {size}-word {side} of {place['split']} line {line:,}"
        return StoredExample(title=example.title, texts=texts, labels=labels)

    prompts = [prompt for prompt in prompts if tokenise(prompt, corpus.tokeniser) not in known]
    return PageExamples(
        examples=list(map(screened, scorer.task.examples(explorer, prompts))),
        lengths=_lengths(model, corpus) if scorer.spec.writes_freely else [],
    )


def _stock_replies(corpus: Corpus) -> set[Sentence]:
    """Most of what a dialogue model says is as plain as "yes", which every corpus has too."""
    pairs = set(zip(corpus.train.sources or (), corpus.train.sentences, strict=False))
    sources = Counter(target for _, target in pairs if len(target) <= _STOCK_TOKENS)
    return {target for target, count in sources.items() if count >= _STOCK_SOURCES}


def _lengths(model: object, corpus: Corpus) -> list[tuple[int, float]]:
    """Up to a little past the longest training sentence, to show where obedience ends."""
    if not isinstance(model, LengthAware):
        return []
    last = max(map(len, corpus.train.sentences)) * 5 // 4
    asked = range(1, last + 1, 1 + last // _MOST_LENGTHS)
    texts = model.sample_at_lengths([*asked] * _DRAWS_PER_LENGTH, 0, Decoding())
    written = [len(tokenise(text, corpus.tokeniser)) for text in texts]
    return [(length, fmean(written[i :: len(asked)])) for i, length in enumerate(asked)]
