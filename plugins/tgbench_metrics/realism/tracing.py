"""Trace each text's runs of words to the real texts that hold them, in time linear in the tokens.

A *record* is a real text of any split. No record is traced to itself, so the records show
how much a new text borrows by chance.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textgen_bench import Floats
from textgen_bench.text import (
    Ints,
    Mask,
    Numbered,
    Tokens,
    changes,
    ranges,
    run_lengths,
    sort_together,
)

# In words: the runs that link a text to a source, that make a patch, and that make a quotation.
_LINK, _PATCH, _QUOTATION = 3, 5, 8
# A run that more records share is a stock phrase.
_MOST_HOLDERS = 2
# In average words. Fewer than the least are no whole text, and the most are a copy in any text.
_LEAST_SHARED, _MOST_SHARED = 8, 128


class Traces(NamedTuple):
    """Shares weigh each word by its rarity."""

    source: Ints
    """For each text, the record that it owes most to."""
    overlap: Floats
    """What it shares with that record, over the shorter of the two. It can pass 1."""
    patchwork: Floats
    """Its share in runs that only one or two records have."""
    quoted: Mask
    """For each token, whether it lies in a long run that a record has."""
    quotation: Floats
    """For each text, the share of those tokens, which are not weighed."""


class _Matches(NamedTuple):
    """The n-grams of one order that a record other than their own text has."""

    ends: Ints
    ngrams: Ints
    holder: Ints
    holder_count: Ints
    held: Ints
    """Sorted: `ngram * records + record`, wherever a record has an n-gram."""


class _Linked(NamedTuple):
    """Texts, with the runs that can link them."""

    tokens: Tokens
    links: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Numbered) -> "_Linked":
        tokens, links = texts.ngrams(1), texts.ngrams(_LINK)
        return cls(tokens, links.words, ranges(tokens.starts + _LINK - 1, links.lengths))


class Tracer:
    def __init__(self, records: Numbered) -> None:
        self._records = _Linked.of(records)
        tokens = self._records.tokens
        counts = np.append(np.bincount(tokens.words), 0)
        surprise = np.log((counts.sum() + 2) / (counts + 1))
        self._weights = surprise / (counts @ surprise / counts.sum())
        self._totals = np.maximum(tokens.sum(self._weights[tokens.words]), 1e-9)

    def trace(self, samples: Numbered | None = None) -> Traces:
        """Samples from the records' numbering, or else each of the records."""
        traced = _Linked.of(samples) if samples else self._records
        tokens, records = traced.tokens, len(self._totals)
        size, weights = len(tokens.words), self._weights.take(tokens.words, mode="clip")
        totals = np.maximum(tokens.sum(weights), 1e-9)

        matches = dict(enumerate(_matches(self._records, traced), _LINK))
        # What is known of a token comes from the longest run that ends at it.
        holder, holder_count = np.zeros(size, np.int64), np.ones(size, np.int64)
        for found in matches.values():
            holder[found.ends], holder_count[found.ends] = found.holder, found.holder_count

        def covered(ends: Ints, order: int) -> Mask:
            inside = np.zeros(size, bool)
            for back in range(order):
                inside[ends - back] = True
            return inside

        links, patches = matches[_LINK], matches[_PATCH].ends
        votes, linked = (weights / holder_count)[links.ends], tokens.texts[links.ends]
        source = _winners(linked, holder[links.ends], votes, len(totals), records)
        in_source = _among(links.ngrams * records + source[linked], links.held)
        shorter = np.clip(np.minimum(totals, self._totals[source]), _LEAST_SHARED, _MOST_SHARED)
        rare_patches = patches[holder_count[patches] <= _MOST_HOLDERS]
        # Rounded, because many texts share a value exactly, and thresholds fall on it.
        return Traces(
            source,
            (tokens.sum(weights * covered(links.ends[in_source], _LINK)) / shorter).round(9),
            (tokens.sum(weights * covered(rare_patches, _PATCH)) / totals).round(9),
            quoted := covered(matches[_QUOTATION].ends, _QUOTATION),
            tokens.sum(quoted) / np.maximum(tokens.lengths, 1),
        )


def _matches(known: _Linked, traced: _Linked) -> Iterator[_Matches]:
    """For each order from a link's to a quotation's. Only a run that matched is extended."""
    (tokens, keys, ends), records = known, len(known.tokens.lengths)
    counts = np.bincount(keys, None, traced.links.max(initial=0) + 1)
    is_shared = counts > 1
    if traced is not known:
        is_shared = (counts > 0) & (np.bincount(traced.links, None, len(counts)) > 0)
        keys, ends = np.append(keys, traced.links), np.append(ends, traced.ends + len(tokens.words))
        lengths = np.append(tokens.lengths, traced.tokens.lengths)
        tokens = Tokens(np.append(tokens.words, traced.tokens.words), lengths, ())
    size, first_traced = len(tokens.words), len(tokens.lengths) - len(traced.tokens.lengths)
    kept, width = np.flatnonzero(is_shared[keys]), tokens.words.max(initial=0) + 1
    keys, ends = keys[kept], ends[kept]
    for _ in range(_LINK, _QUOTATION + 1):
        keys, ends = sort_together(keys, ends, size)
        # Within an n-gram's run the texts ascend, so its records come first.
        texts, starts = tokens.texts[ends], np.flatnonzero(changes(keys))
        sizes = run_lengths(starts, len(keys))
        first, last = texts[starts], texts[starts + sizes - 1]
        shared = (first < records) & (first != last) & (last >= first_traced)
        kept = np.flatnonzero(np.repeat(shared, sizes))
        first, sizes, texts, ends = first[shared], sizes[shared], texts[kept], ends[kept]
        ngrams = np.repeat(np.arange(len(sizes)), sizes)

        holds = np.flatnonzero((texts < records) & (changes(texts) | changes(ngrams)))
        holders = np.bincount(ngrams[holds], None, len(sizes))
        last = texts[holds[holders.cumsum() - 1]]
        others = holders[ngrams] - (texts < records)
        found = np.flatnonzero((others > 0) & (texts >= first_traced))
        runs, places = ngrams[found], ends[found] - (size - len(traced.tokens.words))
        holder = np.where(first[runs] == texts[found], last[runs], first[runs])
        yield _Matches(places, runs, holder, others[found], ngrams[holds] * records + texts[holds])

        extends = np.flatnonzero(~tokens.is_last[ends])
        ends = ends[extends] + 1
        keys = ngrams[extends] * width + tokens.words[ends]


def _winners(texts: Ints, candidates: Ints, votes: Floats, size: int, records: int) -> Ints:
    """For each text, the candidate with most votes, and the first of equals."""
    pairs, places = sort_together(texts * records + candidates, np.arange(len(texts)), len(texts))
    is_new = changes(pairs)
    pairs = pairs[is_new]
    # Rounded, so that the order of a sum breaks no tie.
    tallies = np.bincount(is_new.cumsum() - 1, votes[places]).round(6)
    best = np.zeros(size)
    np.maximum.at(best, pairs // records, tallies)
    pairs = pairs[tallies == best[pairs // records]]
    pairs = pairs[changes(pairs // records)]
    winners = np.zeros(size, np.int64)
    winners[pairs // records] = pairs % records
    return winners


def _among(values: Ints, ordered: Ints) -> Mask:
    return np.asarray(np.append(ordered, -1)[np.searchsorted(ordered, values)] == values)
