"""What a record cannot claim whatever its samples are, alone or beside its board's others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from textgen_bench._core.digests import digest
from textgen_bench._core.names import REAL_TEXT
from textgen_bench._leaderboard.grouping import board_order, rankings_of
from textgen_bench._leaderboard.repeats import Repeats
from textgen_bench._plugins.registry import Registry
from textgen_bench._plugins.spelling import split_variant, variant_name
from textgen_bench._publishing.publish.public import is_public
from textgen_bench._store.documents import Fingerprint, Record
from textgen_bench._store.impossible import impossible_in_record

Fault = tuple[Record, str]


def own_faults(records: Collection[Record], registry: Registry) -> Iterator[Fault]:
    public = {record.data for record in records if is_public(record)}
    for record in records:
        faults = [*impossible_in_record(record.described(registry)), *_seed_faults(record)]
        if record.text_withheld and record.data in public:
            faults.append("its corpus is public, so it must hold its samples")
        if not _is_named_as_it_ran(record):
            faults.append("its name does not spell the model and the dataset that it states")
        yield from ((record, fault) for fault in faults)


def _is_named_as_it_ran(record: Record) -> bool:
    """A page shows the name, and builds its command from the fields."""
    name = record.model.removesuffix(f" ({record.qualifier})")
    return all(
        label == variant_name(each.name, each.changed)
        or split_variant(label) == (each.name, each.changed)
        for label, each in ((name, record.variant), (record.dataset, record.dataset_variant))
    )


def _seed_faults(record: Record) -> Iterator[str]:
    """A picked seed is marked, unless it passes for seed 0 or for no seed."""
    if record.origin or record.model == REAL_TEXT:
        if record.seed is not None:
            yield "it has a seed, and only a trained model can have one"
    elif record.seed is None:
        yield "it names neither its seed nor the file that it was entered from"
    elif record.cell != digest(record.recipe, record.seed):
        yield "it ran under another seed than it states"


def hidden_repeats(
    records: Mapping[Path, Record], fresh: Mapping[Path, Fingerprint | None]
) -> Iterator[Fault]:
    """A record without a fingerprint is sound, unless a board would miss a repeat for that."""
    boards: dict[object, list[Path]] = defaultdict(list)
    for path, record in records.items():
        boards[board_order(record)].append(path)
    for paths in boards.values():
        stored = [records[path] for path in paths]
        filled = [records[p].model_copy(update={"fingerprint": fresh.get(p)}) for p in paths]
        shown, true = Repeats(stored), Repeats(filled)
        for record in (each for each in stored if not each.fingerprint):
            for model, seed in true.of(record).keys() - shown.of(record).keys():
                # Format 1 had no fingerprints, and two of its rows may be alike through no fault.
                if model == record.model or record.scored_in > 1:
                    other = model if seed is None else f"{model}, seed {seed}"
                    yield (
                        record,
                        f"its samples repeat those of {other}, unmarked. Run tgbench rescore",
                    )


def missing_items(records: Iterable[Record]) -> Iterator[Fault]:
    """A row that left out its hard queries would gain a score, and escape the paired test."""
    for ranking in rankings_of(records):
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for record in ranking.records:
            for name, values in record.per_query.items():
                counts[name][len(values)] += 1
        resampled = {name for record in ranking.records for name in record.resamples}
        for record in ranking.records:
            # Format 1 had no resamples.
            if record.scored_in > 1 and (
                bare := resampled & record.scores.keys() - {*record.resamples}
            ):
                yield record, f"{min(bare)} lacks the resamples that its board's paired test needs"
            for name in counts.keys() & {*record.self_reported} & record.scores.keys():
                own = len(record.per_query.get(name, ()))
                usual = max(counts[name], key=lambda count: (counts[name][count], count))
                if own != usual:
                    yield record, f"{name} is over {own} queries, and its board's over {usual}"
