"""Every record that each sample leaks, by a passage, a near copy or an identifier."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from textgen_bench._core.dataset import Sentence
from textgen_bench._core.posterior import Floats
from textgen_bench._diagnosis.lines import Line
from textgen_bench._diagnosis.passages import Passage, Passages, find_passages
from textgen_bench._diagnosis.records import Records
from textgen_bench._diagnosis.words import WORD
from textgen_bench.text import NEAR, Ints, NearestTexts, NgramIndex, Tokens, holders
from textgen_bench.text._identifiers import Identifier
from textgen_bench.text._nearest import Nearest

LeakKind: TypeAlias = Literal["passage", "near-copy", "identifier"]
_LEAKS_AT_ONCE = 100_000


class Leaked(NamedTuple):
    """What one sample leaks of one record. Both count from 0."""

    sample: int
    record: int
    kind: LeakKind
    words: int
    kinds: frozenset[LeakKind]
    """All that apply, of which `kind` says most."""
    passage: Passage | None
    identifier: Identifier | None


@dataclass
class _Evidence:
    passages: list[Passage] = field(default_factory=list)
    similarity: float = 0
    identifier: Identifier | None = None
    """The gravest."""


@dataclass(frozen=True)
class LeakSearch:
    samples: Sequence[Line]
    records: Records

    @cached_property
    def passages(self) -> Passages:
        return find_passages(_sentences(self.samples), _sentences(self.records.lines))

    @cached_property
    def nearest(self) -> Nearest:
        """Of the real texts, to each sample as it is scored."""
        return self.records.nearest.find([line.scored for line in self.samples])

    @cached_property
    def real_rate(self) -> float:
        """The share of those that would leak, if each were a sample."""
        leaks = self.passages.longest[len(self.samples) :] > 0
        leaks[self.records.identifiers.shared_by_records()] = True
        return float(np.mean(leaks[self.records.drawn] | (self.records.nearness >= NEAR)))

    @cached_property
    def leaks(self) -> list[Leaked]:
        """Identifiers first, and then by how rare the shared words are."""
        copies, identifiers = self._copies(), self._new_identifiers()
        found = [
            leak
            for sample in sorted(copies.keys() | identifiers.keys())
            for leak in self._leaks_of(sample, copies.get(sample, {}), identifiers.get(sample, []))
        ]
        if not found:
            return []
        samples, records = (np.fromiter(map(itemgetter(i), found), np.int64) for i in (0, 1))
        rarity = _rarity(self.passages.words, len(self.samples), samples, records)
        order = np.lexsort((records, samples, -rarity.round(6)))
        ordered = [found[place] for place in order.tolist()]
        listed = Counter[int]()

        def priority(leak: Leaked) -> tuple[int, int, int]:
            grade, held = _gravity(identifier := leak.identifier)
            if not (identifier and held):
                return grade, 0, 0
            # An identifier that many samples have must not bury the others.
            listed[identifier.key] += 1
            return grade, listed[identifier.key], held

        priorities = np.fromiter(map(priority, ordered), np.dtype((np.int64, 3)))
        return [ordered[place] for place in np.lexsort(priorities.T[::-1]).tolist()]

    def _copies(self) -> dict[int, dict[int, _Evidence]]:
        """By sample and record: the passages and the near copies."""
        found: dict[int, dict[int, _Evidence]] = defaultdict(lambda: defaultdict(_Evidence))
        for sample, passages in self.passages.passages.items():
            for passage in passages:
                found[sample][passage.record].passages.append(passage)

        similarity, places = self.nearest
        if self.records.others:
            more = NearestTexts(_sentences(self.records.others)).find(
                [s.scored for s in self.samples]
            )
            places = np.where(
                more.similarity > similarity, len(self.records.real) + more.places, places
            )
            similarity = np.maximum(similarity, more.similarity)
        # Punctuation alone gives nothing away, and a copy has named its record already.
        is_new = (self.passages.words.lengths > 0) & ~self.passages.is_copy
        for sample in np.flatnonzero((places >= 0) & is_new[: len(places)]).tolist():
            found[sample][int(places[sample])].similarity = similarity[sample]
        return found

    def _new_identifiers(self) -> dict[int, list[Identifier]]:
        texts = [line.text for line in self.samples]
        found = self.records.identifiers.find(texts)
        prompted = self.records.identifiers.find([self.samples[sample].prompt for sample in found])
        for place, (sample, own) in enumerate(found.items()):
            given = {each.key for each in prompted.get(place, ())}
            own[:] = (
                e for e in own if e.key not in given and not self._is_no_name(e, texts[sample])
            )
        return found

    def _leaks_of(
        self, sample: int, copies: dict[int, _Evidence], identifiers: list[Identifier]
    ) -> Iterator[Leaked]:
        named = set(copies)
        for identifier in sorted(identifiers, key=_gravity):
            # Where one of its holders was copied, the sample has it from that one.
            if copied := copies.keys() & identifier.holders:
                for record in copied:
                    copies[record].identifier = copies[record].identifier or identifier
            elif new := set(identifier.holders) - named:
                named |= new
                # A sample's code may be in hundreds of records, and it leaks each in the same way.
                alike = self._leaked(sample, min(new), _Evidence(identifier=identifier))[2:]
                yield from (Leaked(sample, record, *alike) for record in new)
        yield from (self._leaked(sample, *each) for each in copies.items())

    def _is_no_name(self, found: Identifier, sample: str) -> bool:
        """Two rare words may be a name, but not if even a sample with capitals has them small."""
        if found.is_sure or found.kind != "name" or sample.islower():
            return False
        held = (
            self.records.lines[record].text[
                slice(*self.records.identifiers.in_record(found, record))
            ]
            for record in found.holders
        )
        return sample[found.start : found.stop].islower() and all(map(str.islower, held))

    def _leaked(self, sample: int, record: int, evidence: _Evidence) -> Leaked:
        lengths = self.passages.words.lengths[[sample, len(self.samples) + record]].tolist()
        passage = max(evidence.passages, key=lambda each: each.length, default=None)
        identifier = evidence.identifier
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
        return Leaked(sample, record, kind, words[kind], frozenset(words), passage, identifier)


def _sentences(lines: Sequence[Line]) -> list[Sentence]:
    return [line.sentence for line in lines]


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
    parts = np.array_split(np.arange(len(samples)), 1 + len(samples) // _LEAKS_AT_ONCE)
    return np.concatenate(
        [held[samples[i]].multiply(held[count + records[i]]) @ weights for i in parts]
    )
