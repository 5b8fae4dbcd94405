"""What a ranking's records agree on, so that no single one decides its words or its order."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar, get_args

from textgen_bench._core.names import REAL_TEXT
from textgen_bench._core.specs import Role
from textgen_bench._store.descriptions import (
    DatasetDescription,
    Score,
    ScoreDescription,
    TaskDescription,
)
from textgen_bench._store.documents import Record

T = TypeVar("T", bound=Hashable)

HUMAN_FLUENCY = "human-fluency"
_RATED = ScoreDescription("ratings", HUMAN_FLUENCY, "higher", "People's mean rating, from 1 to 5")


@dataclass(frozen=True)
class About:
    task: TaskDescription
    dataset: DatasetDescription
    scores: dict[str, Score]
    ranked_by: str | None
    """Unless another score is asked for."""
    roles: dict[Role, list[str]]
    """The scores in each, the preferred one first."""
    exact: list[str]
    """Those that come from a synthetic dataset's true generator."""

    @property
    def parts(self) -> list[str]:
        """Of `ranked_by`."""
        whole = self.ranked_by
        return [name for name, each in self.scores.items() if whole and each.about.part_of == whole]

    def part_name(self, part: str) -> str:
        return self.scores[part].qualifier or part

    def stem(self, name: str) -> str:
        return self.scores[name].about.stem if name in self.scores else name


def about(records: Iterable[Record]) -> About:
    """Each row has one vote. Ties go to real text, to more seeds, and then to the older row."""
    rows = by_model(sorted(records, key=lambda record: record.created)).values()
    in_turn = sorted(rows, key=lambda seeds: (seeds[0].model != REAL_TEXT, -len(seeds)))
    voters = [seeds[-1] for seeds in in_turn]
    scores, roles = defaultdict(list), defaultdict(list)
    for voter in voters:
        described = voter.descriptions.by_score()
        for name in voter.scores:
            undescribed = Score("", ScoreDescription(name, name, "higher", ""))
            scores[name].append(described.get(name, undescribed))
        for role, names in voter.descriptions.roles.items():
            roles[role].append(names)
    choices = [name for voter in voters for name in _preferred(voter)[:1]]
    return About(
        task=majority(voter.descriptions.task for voter in voters),
        dataset=majority(voter.descriptions.dataset for voter in voters),
        scores={name: majority(votes) for name, votes in scores.items()}
        | {HUMAN_FLUENCY: Score("", _RATED)},
        ranked_by=majority(choices) if choices else None,
        roles={role: _seconded(roles[role] or [()]) for role in get_args(Role)},
        exact=_seconded([voter.descriptions.exact for voter in voters]),
    )


def by_model(records: Iterable[Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.model].append(record)
    return grouped


def majority(votes: Iterable[T]) -> T:
    """Of equally many, the first."""
    return Counter(votes).most_common(1)[0][0]


def _preferred(record: Record) -> list[str]:
    names = [*record.descriptions.roles.get("rank", ()), *record.headline]
    return [name for name in names if name in record.scores]


def _seconded(votes: list[tuple[str, ...]]) -> list[str]:
    """The majority's scores, and then any that two rows name."""
    counts = Counter(name for names in votes for name in set(names))
    others = sorted(name for name, count in counts.items() if count > 1)
    return list(dict.fromkeys([*majority(votes), *others]))
