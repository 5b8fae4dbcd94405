"""Every record that each sample leaks, by a passage, a near copy or an identifier."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.metric import fixed_order
from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.lines import Line
from textgen_bench._diagnosis.passages import Passage, Passages, find_passages
from textgen_bench._diagnosis.words import WORD
from textgen_bench.text import NEAR, Ints, NearestTexts, NgramIndex, Tokens, holders
from textgen_bench.text._identifiers import Holder, Identifier, Identifiers
from textgen_bench.text._nearest import Nearest

LeakKind: TypeAlias = Literal["passage", "near-copy", "identifier"]
# So many real texts tell their own rates to within a point and a half.
_MOST_DRAWN = 5000


class Leaked(NamedTuple):
    """What one sample leaks of one record. Both count from 0."""

    sample: int
    record: int
    kind: LeakKind
    words: int
    kinds: set[LeakKind]
    """All that apply, of which `kind` says most."""
    passage: Passage | None
    identifier: Identifier | None


@dataclass
class _Evidence:
    passages: list[Passage] = field(default_factory=list)
    similarity: float = 0
    identifiers: list[Identifier] = field(default_factory=list)


@dataclass(frozen=True)
class LeakSearch:
    samples: Sequence[Line]
    real: Sequence[Line]
    others: Sequence[Line]

    @cached_property
    def records(self) -> list[Line]:
        return [*self.real, *self.others]

    @cached_property
    def passages(self) -> Passages:
        return find_passages(_sentences(self.samples), _sentences(self.records))

    @cached_property
    def nearest(self) -> Nearest:
        """Of the real texts, to each sample as it is scored."""
        return self._near_index.find([line.scored for line in self.samples])

    @cached_property
    def real_nearness(self) -> Floats:
        """Of some real texts, each to the others."""
        drawn = [self.real[place].sentence for place in self._drawn]
        return self._near_index.find(drawn, leave_out=True).similarity

    @cached_property
    def real_rate(self) -> float:
        """The share of those that would leak, if each were a sample."""
        leaks = self.passages.longest[len(self.samples) :] > 0
        leaks[self._identifiers.shared_by_records()] = True
        return float(np.mean(leaks[self._drawn] | (self.real_nearness >= NEAR)))

    @cached_property
    def leaks(self) -> list[Leaked]:
        """Identifiers first, and then by how rare the shared words are."""
        found = [self._leaked(*pair, evidence) for pair, evidence in self._evidence().items()]
        if not found:
            return []
        pairs = np.array([leak[:2] for leak in found])
        rarity = _rarity(self.passages.words, len(self.samples), pairs[:, 0], pairs[:, 1])
        keys, listed = {}, Counter[tuple[Holder, ...]]()
        for place in np.lexsort((pairs[:, 1], pairs[:, 0], -rarity.round(6))).tolist():
            grade, held = _gravity(identifier := found[place].identifier)
            # An identifier that many samples have must not bury the others.
            if identifier and held:
                listed[identifier.holders] += 1
            keys[place] = (grade, listed[identifier.holders] if identifier else 0, held)
        return [found[place] for place in sorted(keys, key=keys.__getitem__)]

    @cached_property
    def _drawn(self) -> list[int]:
        return list(fixed_order(len(self.real))[:_MOST_DRAWN])

    @cached_property
    def _near_index(self) -> NearestTexts:
        return NearestTexts(_sentences(self.real))

    @cached_property
    def _identifiers(self) -> Identifiers:
        return Identifiers([line.text for line in self.records])

    def _evidence(self) -> dict[tuple[int, int], _Evidence]:
        found: dict[tuple[int, int], _Evidence] = defaultdict(_Evidence)
        for sample, passages in self.passages.passages.items():
            for passage in passages:
                found[sample, passage.record].passages.append(passage)

        similarity, places = self.nearest
        if self.others:
            more = NearestTexts(_sentences(self.others)).find([s.scored for s in self.samples])
            places = np.where(more.similarity > similarity, len(self.real) + more.places, places)
            similarity = np.maximum(similarity, more.similarity)
        # Punctuation alone gives nothing away, and a copy has named its record already.
        is_new = (self.passages.words.lengths > 0) & ~self.passages.is_copy
        for sample in np.flatnonzero((places >= 0) & is_new[: len(places)]).tolist():
            found[sample, int(places[sample])].similarity = similarity[sample]

        for sample, line in enumerate(self.samples):
            for identifier in self._new_identifiers(line):
                records = [holder.record for holder in identifier.holders]
                # Where one of its holders was copied, the sample has it from that one.
                copied = [r for r in records if (e := found.get((sample, r))) and _is_copied(e)]
                for record in copied or records:
                    found[sample, record].identifiers.append(identifier)
        return found

    def _new_identifiers(self, line: Line) -> list[Identifier]:
        found = self._identifiers.find(text := line.text)
        if found and not text.islower():
            found = [each for each in found if not self._is_no_name(each, text)]
        if found and line.prompt:
            given = {each.holders for each in self._identifiers.find(line.prompt)}
            return [each for each in found if each.holders not in given]
        return found

    def _is_no_name(self, found: Identifier, sample: str) -> bool:
        """Two rare words may be a name, but not if even a sample with capitals has them small."""
        if found.is_sure or found.kind != "name":
            return False
        held = (self.records[record].text[start:stop] for record, start, stop in found.holders)
        return all(map(str.islower, [sample[found.start : found.stop], *held]))

    def _leaked(self, sample: int, record: int, evidence: _Evidence) -> Leaked:
        lengths = self.passages.words.lengths[[sample, len(self.samples) + record]].tolist()
        passage = max(evidence.passages, key=lambda each: each.length, default=None)
        identifier = min(evidence.identifiers, key=_gravity, default=None)
        words: dict[LeakKind, int] = {}
        if identifier:
            text = self.samples[sample].text[identifier.start : identifier.stop]
            # A short whole record is found as a name is, and is a passage all the same.
            words["passage" if identifier.kind == "record" else "identifier"] = len(
                WORD.findall(text)
            )
        if evidence.similarity:
            is_whole = evidence.similarity == 1
            words["passage" if is_whole else "near-copy"] = min(
                *lengths, round(evidence.similarity * max(lengths))
            )
        if passage:
            words["passage"] = passage.length
        order: list[LeakKind] = ["near-copy", "identifier", "passage"]
        if words.get("passage") in lengths:
            order.insert(0, "passage")
        elif identifier and identifier.kind == "name":
            order.insert(1, "passage")
        kind = next(kind for kind in order if kind in words)
        return Leaked(sample, record, kind, words[kind], set(words), passage, identifier)


def _sentences(lines: Sequence[Line]) -> list[Sentence]:
    return [line.sentence for line in lines]


def _is_copied(evidence: _Evidence) -> bool:
    return bool(evidence.passages or evidence.similarity)


def _gravity(identifier: Identifier | None) -> tuple[int, int]:
    """Sure before doubtful, others before names, and the fewer holders the earlier."""
    if identifier is None or identifier.kind == "record":
        return 4, 0
    return 2 * (not identifier.is_sure) + (identifier.kind == "name"), len(identifier.holders)


def _rarity(words: Tokens, count: int, samples: Ints, records: Ints) -> Floats:
    """Each pair of words that the two share counts as one over the records that have it."""
    from scipy.sparse import csr_array

    leaking, samples = np.unique(samples, return_inverse=True)
    words = words.select(np.append(leaking, np.arange(count, len(words.lengths))))
    count = len(leaking)
    pairs, texts = holders(NgramIndex(words, padded=True).ids(2), words.texts)
    shape = (len(words.lengths), pairs.max(initial=0) + 1)
    held = csr_array((np.ones(len(pairs), bool), (texts, pairs)), shape)
    weights = 1 / np.maximum(np.bincount(pairs, texts >= count, shape[1]), 1)
    return np.asarray(held[samples].multiply(held[count + records]) @ weights)
