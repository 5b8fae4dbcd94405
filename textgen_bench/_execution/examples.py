"""What a row's page shows of its model at work. The prompts are the dataset plugin's own."""

from collections.abc import Sequence

from textgen_bench._core.dataset import Corpus, Tagger
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.words import words_of
from textgen_bench._store.documents import Example, Showing
from textgen_bench._store.samples import corpus_places
from textgen_bench._tasks.explorer import Explorer
from textgen_bench._tasks.task import Task


def showing(
    model: object, corpus: Corpus, tagger: Tagger | None, prompts: Sequence[str], task: Task
) -> Showing:
    explorer = Explorer("", model, corpus, tagger, warn=lambda _: None)
    known, stock = corpus_places(corpus), task.stock_phrases(corpus)

    def screened(example: Example) -> Example:
        texts, labels = list(example.texts), list(example.labels)
        for i, text in enumerate(example.texts):
            if (sentence := tokenise(text or "", corpus.tokeniser)) in stock:
                continue
            if place := known.get(sentence):
                texts[i] = None
                if labels:
                    side, line = "source" if "source" in place else "text", place["index"] + 1
                    size = len(words_of(sentence))
                    labels[i] += f"; the {size}-word {side} of {place['split']} line {line:,}"
        return Example(title=example.title, texts=texts, labels=labels)

    prompts = [prompt for prompt in prompts if tokenise(prompt, corpus.tokeniser) not in known]
    examples = list(map(screened, task.examples(explorer, prompts)))
    return Showing(examples=examples, lengths=task.lengths(explorer))
