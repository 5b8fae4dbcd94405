"""A few bytes by which equal sets of samples, and nearly equal ones, are known without reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import chain

from textgen_bench._core.dataset import Corpus, Sentence
from textgen_bench._core.digests import digest
from textgen_bench._store.documents import Fingerprint

# Of the texts that one honest draw holds once, a second draw holds at most 1/e once too, however
# narrow the model. That makes a Jaccard index of at most 0.23, and this lies well beyond chance.
_NEARLY_EQUAL = 0.4
_FEWEST_SINGLES = 100
_BUCKETS, _DIGITS = 128, 4
_EMPTY = "-" * _DIGITS
_SALT_SENTENCES = 2000
_NO_LETTER = re.compile(r"\W+")


def fingerprint(samples: Sequence[Sentence], corpus: Corpus, in_order: bool) -> Fingerprint:
    """`in_order` is for outputs that each answer their own source."""
    # Without the corpus, nobody can use a fingerprint to test a guess at a withheld sample.
    salt = digest(corpus.train.sentences[:_SALT_SENTENCES])
    texts = [" ".join(sample) for sample in samples]
    letters = [_NO_LETTER.sub("", text.casefold()) for text in texts]
    times = Counter(letters)
    singles = [f"{i * in_order} {text}" for i, text in enumerate(letters) if times[text] == 1]
    return Fingerprint(
        whole=digest(salt, texts if in_order else sorted(texts)),
        sketch=_sketch(singles, salt) if len(singles) >= _FEWEST_SINGLES else "",
    )


def _sketch(texts: Sequence[str], salt: str) -> str:
    """MinHash with one permutation (Li et al. 2012), keeping the end of each bucket's least."""
    hashes = (blake2b(text.encode(), digest_size=8, key=salt.encode()).digest() for text in texts)
    least = {each[0] % _BUCKETS: each.hex() for each in sorted(hashes, reverse=True)}
    return "".join(least.get(bucket, _EMPTY)[-_DIGITS:] for bucket in range(_BUCKETS))


def nearly_equal(sketches: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of each two that share most of the texts that they hold once, earlier first."""
    holders: dict[tuple[int, str], list[int]] = defaultdict(list)
    filled: list[set[int]] = []
    for place, sketch in enumerate(sketches):
        parts = ((at, sketch[at : at + _DIGITS]) for at in range(0, len(sketch), _DIGITS))
        buckets = [part for part in parts if part[1] != _EMPTY]
        filled.append({at for at, _ in buckets})
        for other, shared in Counter(chain(*(holders[each] for each in buckets))).items():
            if shared >= _NEARLY_EQUAL * len(filled[other] | filled[place]):
                yield other, place
        for each in buckets:
            holders[each].append(place)
