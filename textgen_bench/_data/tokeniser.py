"""The tokenisers of corpora, references and samples, by name."""

import sys
from collections.abc import Callable

from textgen_bench._core.dataset import Sentence, with_text
from textgen_bench._core.errors import unknown_name
from textgen_bench._data import spacy_words, texygen, words
from textgen_bench._data.normal_form import normalise as normalise

TEXYGEN = "texygen"
FOR_OWN_TEXT = "words"
"""The default for users' own files."""
WORDS_1 = "words-1"
"""`words` before format 3, which told spellings apart. What was stored with it keeps its tokens."""

_SPACY = "spacy:"
_SPLITTERS: dict[str, Callable[[str], list[str]]] = {
    FOR_OWN_TEXT: words.split_words,
    WORDS_1: words.split_as_typed,
    TEXYGEN: texygen.split,
    "characters": words.split_characters,
    "whitespace": str.split,
}


def tokenise(text: str, tokeniser: str = TEXYGEN) -> Sentence:
    """The tokens of one line, case-folded.

    `tokeniser` is `texygen`, `words`, `characters`, `whitespace` or `spacy:LANG`.

    >>> import textgen_bench as tgb
    >>> tgb.tokenise("It rained. We didn't go.")
    ('it', 'rained.', 'we', 'did', "n't", 'go', '.')
    >>> tgb.tokenise("It rained. L'été 海边", "words")
    ('it', 'rained', '.', "l'", 'été', '海', '边')
    """
    # One string per distinct word keeps a large corpus small in memory.
    return with_text(map(sys.intern, splitter(tokeniser)(normalise(text))), text)


def splitter(tokeniser: str) -> Callable[[str], list[str]]:
    """From a normalised line to its tokens. Raises `InputError` for a name that is none."""
    if tokeniser in _SPLITTERS:
        return _SPLITTERS[tokeniser]
    if tokeniser.startswith(_SPACY):
        return spacy_words.splitter_of(tokeniser.removeprefix(_SPACY))
    raise unknown_name("tokeniser", tokeniser[:40], [*_SPLITTERS, f"{_SPACY}LANG"])


def published_name(tokeniser: str) -> str:
    """In checksums and signatures. Where the two `words` agree on a corpus, it has one board."""
    return FOR_OWN_TEXT if tokeniser == WORDS_1 else tokeniser


def signature(tokeniser: str) -> dict[str, str]:
    return {"tokeniser": published_name(tokeniser), "case": "folded", "unicode": "nfc"}
