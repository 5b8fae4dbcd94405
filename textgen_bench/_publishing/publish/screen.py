"""Take out of samples, and out of all other free text of a record, what a corpus would disclose."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from textgen_bench._core.dataset import Corpus, Sentence, as_written
from textgen_bench._data.tokeniser import tokenise
from textgen_bench._diagnosis.passages import Passage, find_passages
from textgen_bench._diagnosis.words import words_of
from textgen_bench._plugins.spelling import variant_name
from textgen_bench._publishing.publish.redacting import Letters, Shared, redacted
from textgen_bench._store.documents import Record
from textgen_bench._store.samples import Quoted, Redacted, Sample, Written, corpus_places
from textgen_bench.text import NearestTexts
from textgen_bench.text._identifiers import Identifiers

_QUOTATION = re.compile(r"""(?<!\w)['"\u2018\u201c\u201e\u00ab].*""", re.DOTALL)
_SETTING = re.compile(r"[a-z-]*|withheld-[0-9a-f]+")
"""One of an option's listed choices, such as `adam`, which may be someone's name too."""


class Screen:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        places = corpus_places(corpus)
        self._records, self._fields = list(places), list(places.values())
        self._letters = lru_cache(maxsize=2**12)(self._letters_of)

    def samples(self, samples: Sequence[Sample]) -> list[Sample]:
        """Those that need no change are the same objects."""
        texts = list(map(self._spelled_out, samples))
        leaks = self.redactions(filter(None, texts))
        return [
            leaks[text] if text in leaks and _shown(leaks[text]) < _shown(sample) else sample
            for sample, text in zip(samples, texts, strict=True)
        ]

    def redactions(self, texts: Iterable[str]) -> dict[str, Redacted]:
        """Those of the texts that leak, each as it can be published."""
        found = self._shared(texts, with_words=True)
        return {text: redacted(text, shared, self._letters) for text, shared in found.items()}

    def remarks(self, record: Record) -> Record:
        """Without the notes, findings and examples that leak."""
        findings, notes = record.diagnosis or [], record.notes
        # A document's id, which labels an example of retrieval, is in no sentence of the corpus.
        examples = record.showing.examples if record.descriptions.task.has_outputs else []
        quotes = {f.summary: "".join(_QUOTATION.findall(f.summary)) for f in findings}
        texts = (text for each in examples for text in each.texts if text)
        leaks = set(self._shared([*texts, *quotes.values()], with_words=True))
        titles = (text for each in examples for text in (each.title, *each.labels))
        leaks |= self._shared([*notes, *quotes, *titles], with_words=False).keys()
        examples = [
            each.model_copy(update={"texts": [None if t in leaks else t for t in each.texts]})
            for each in examples
            if leaks.isdisjoint([each.title, *each.labels])
        ]
        return record.model_copy(
            update={
                "notes": [n for n in notes if n not in leaks and not _QUOTATION.search(n)],
                "diagnosis": record.diagnosis
                and [f for f in findings if leaks.isdisjoint([f.summary, quotes[f.summary]])],
                "showing": record.showing.model_copy(update={"examples": examples}),
            }
        )

    def settings(self, record: Record) -> Record:
        """Without the options that leak, as a prompt does into which real texts were pasted."""
        leaks = self._shared(typed_texts(record), with_words=False)
        return without_settings(record, leaks.keys())

    def _shared(self, texts: Iterable[str], with_words: bool) -> dict[str, list[Shared]]:
        """Without `with_words`, a lone rare word passes: our own wording may have it by chance."""
        if not (distinct := list(dict.fromkeys(filter(None, texts)))):
            return {}
        # Not as samples are tokenised: what follows an end mark is never scored, but it is stored.
        sentences = [tokenise(text, self.corpus.tokeniser) for text in distinct]
        passages = find_passages(sentences, self._records).passages
        nearest = self._nearest.find(list(map(words_of, sentences))).places.tolist()
        identifiers, found = self._identifiers.find(distinct), {}
        for place, text in enumerate(distinct):
            shared = [Shared(0, len(text), nearest[place])] * (nearest[place] >= 0)
            if place in passages:
                shared += _located(passages[place], sentences[place], Letters(text))
            shared += (
                Shared(each.start, each.stop, each.holders[0])
                for each in identifiers.get(place, ())
                if with_words or each.kind != "word"
            )
            if shared:
                found[text] = shared
        return found

    def _spelled_out(self, sample: Sample) -> str:
        if isinstance(sample, Written):
            return sample.text
        if isinstance(sample, Redacted):
            return sample.text(self.corpus)
        return as_written(sample.sentence(self.corpus)) if _shown(sample) else ""

    @cached_property
    def _identifiers(self) -> Identifiers:
        return Identifiers(list(map(as_written, self._records)), doubtful=True)

    @cached_property
    def _nearest(self) -> NearestTexts:
        return NearestTexts(list(map(words_of, self._records)))

    def _letters_of(self, record: int) -> tuple[Letters, dict[str, Any]]:
        return Letters(" ".join(self._records[record])), self._fields[record]


def _located(passages: Iterable[Passage], sentence: Sentence, own: Letters) -> Iterator[Shared]:
    """A passage counts words of the tokens, so it is looked for again in the text as written."""
    for passage in passages:
        letters = Letters("".join(passage.words(sentence))).letters
        found = [each.span() for each in re.finditer(re.escape(letters), own.letters) if letters]
        for start, stop in found:
            yield Shared(own.places[start], own.places[stop - 1] + 1, passage.record)
        if not found:
            yield Shared(0, len(own.text), passage.record)


def _shown(sample: Sample) -> int:
    """How many letters and digits it spells out."""
    if isinstance(sample, Written):
        return sum(map(str.isalnum, sample.text))
    edits = (new for _, _, new in sample.spelling.edits) if sample.spelling else ()
    parts = () if isinstance(sample, Quoted) else (p for p in sample.parts if isinstance(p, str))
    return sum(map(str.isalnum, "".join([*edits, *parts])))


def typed_texts(record: Record) -> Iterator[str]:
    """What the user gave as an option's value or a file's name."""
    groups = [*record.metric_options.values(), *record.tagger_options.values()]
    given = [record.variant.changed, groups, record.origin and record.origin.name]
    return (text for text in _strings(given) if not _SETTING.fullmatch(text))


def without_settings(record: Record, texts: Iterable[str]) -> Record:
    """Each gives way to a name that keeps the row apart from others."""
    if not (names := dict.fromkeys(texts, f"withheld-{record.recipe[:8]}")):
        return record
    changed = _replaced(record.variant.changed, names)
    before, after = (
        variant_name(record.variant.name, c) for c in (record.variant.changed, changed)
    )
    sweep, origin = record.sweep, record.origin
    return record.model_copy(
        update={
            "model": after + f" ({record.qualifier})" * bool(record.qualifier),
            "variant": record.variant.model_copy(update={"changed": changed}),
            "sweep": sweep
            and sweep.model_copy(update={"curve": sweep.curve.replace(before, after)}),
            "origin": origin and origin.model_copy(update={"name": _replaced(origin.name, names)}),
            **{
                field: _replaced(getattr(record, field), names)
                for field in ("options", "metric_options", "tagger_options")
            },
        }
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _replaced(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, names) for each in value]
    return names.get(value, value) if isinstance(value, str) else value
