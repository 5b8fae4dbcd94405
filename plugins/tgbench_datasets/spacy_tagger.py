"""Universal part-of-speech tags from spaCy's small English pipeline."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from textgen_bench import Sentence
from tgbench_datasets.files import TAGGER, TAGGER_PACKAGE


def tag(sentences: Sequence[Sentence]) -> list[Sentence]:
    pipeline = _pipeline()
    # Documents are built from our tokens, so that spaCy's tokeniser cannot shift the tags.
    documents = (Doc(pipeline.vocab, words=list(sentence)) for sentence in sentences)
    return [tuple(token.pos_ or "X" for token in tagged) for tagged in pipeline.pipe(documents)]


@cache
def _pipeline() -> Language:
    source = TAGGER_PACKAGE if find_spec(TAGGER_PACKAGE) else TAGGER.fetch()
    # The parser stays: the rules that tell an auxiliary from a verb read its dependencies.
    return spacy.load(source, exclude=["lemmatizer", "ner", "senter"])
