"""What the site says of scores, marks, models and boards. Most of it is in the plugins' words."""

import re
from dataclasses import dataclass, field

from textgen_bench._core.drawing import shortened
from textgen_bench._core.specs import Better, Role
from textgen_bench._leaderboard.key import RANK_RULE, REFERENCE, meaning_of
from textgen_bench._leaderboard.marks import marks_of
from textgen_bench._leaderboard.row import HUMAN_FLUENCY, Row
from textgen_bench._plugins.registry import installed
from textgen_bench._plugins.spelling import spelled, split_variant
from textgen_bench._site.command import bundled_model
from textgen_bench._store.documents import Record
from textgen_bench._tasks import TASKS

DIRECTIONS: dict[Better, str] = {
    "higher": "higher is better",
    "lower": "lower is better",
    "real": "nearer to real text is better",
}

_LONGEST_NOTE = 36
_PRESETS = {
    "quick": "The models are tiny and briefly trained, for a first look.",
    "cpu": "The models are small enough to train on a laptop, so papers report better scores.",
    "paper": "The models have the sizes that their papers give, and need a GPU.",
}
_PROTOCOLS = {
    "texygen": "As in the Texygen benchmark, up to 10,000 texts are sampled, and are held against "
    "the whole corpus.",
    "thesis": "As in Marques's thesis of 2019, 256 texts are held against 500 real ones, and a "
    "model with a latent code writes the likeliest words for a random code.",
}


@dataclass(frozen=True)
class Term:
    """Something on a page that a newcomer may ask about."""

    label: str
    explanation: str
    is_warning: bool = False


@dataclass
class Glossary:
    """The terms that one page has used so far, each with the id of its explanation."""

    ids: dict[Term, str] = field(default_factory=dict)

    def id_of(self, term: Term) -> str:
        return self.ids.setdefault(term, f"t{len(self.ids)}")


DAGGER = Term(
    "†",
    "Self-reported. It needs the model's weights or people's ratings, so it cannot be checked "
    "from the published samples.",
)
RANK = Term(
    "rank",
    f"{RANK_RULE} So a row with a wide interval can have a better rank than one with a better "
    "score. Rows that copy or repeat their text come after all others.",
)
REAL = Term("reference", REFERENCE)
SEEDS = Term(
    "seeds",
    "How many runs, each from another random seed, the scores are the mean of. Runs that gave "
    "the same outputs count as one.",
)
SIGNIFICANT = Term(
    "significant",
    "A difference is significant if its two-sided p-value is at most 0.05, by the test that "
    "tgbench compare prints. No p-value is corrected for making many comparisons.",
)
PARAMETERS = Term("parameters†", f"How many weights the model has. {DAGGER.explanation}")
TRAINING = Term(
    "training†", "Self-reported: the mean time that one seed took to train, on the row's machine."
)


def score_term(name: str, row: Row) -> Term:
    """`row` is one that has the score."""
    meaning = "People's mean rating, from 1 to 5" if name == HUMAN_FLUENCY else meaning_of(name)
    sentences = [meaning or "The metric that gave this score was not installed to describe it"]
    roles: tuple[Role, ...] = ("quality", "variety")
    task = TASKS[row.task]
    sentences += [f"It measures {r}" for r in roles if r != name and name in task.scores_for(r)]
    if f"“{re.sub(r'-[0-9]+$', '', name.partition('/')[2])}”" in task.key:
        sentences.append(task.key)
    sentences.append(DIRECTIONS[row.better[name]].capitalize())
    return Term(name, " ".join(map(_sentence, sentences)))


def weakest_term(whole: str, parts: list[str]) -> Term:
    named = " ".join(f"{part.rpartition('/')[2]}: {_sentence(meaning_of(part))}" for part in parts)
    return Term("weakest part", f"The part of {whole} that cost the row most. {named}")


def mark_terms(row: Row) -> list[Term]:
    return [
        _note_term(mark.label, row)
        if mark.kind == "note"
        else Term(mark.label, mark.explanation, mark.is_warning)
        for mark in marks_of(row)
    ]


def _note_term(note: str, row: Row) -> Term:
    """A note that names one of the model's options and its value is explained by that option."""
    for name, meaning in option_meanings(row).items():
        if note.lower() == f"{name.replace('_', ' ')} {spelled(row.options.get(name))}":
            return Term(note, f"The model's option {name}. {_sentence(meaning)}")
    remark = f"A remark from the model or a metric, which changes no rank: {_sentence(note)}"
    return Term(shortened(note, _LONGEST_NOTE), remark)


def option_meanings(row: Row) -> dict[str, str]:
    fields = spec.options.model_fields if (spec := bundled_model(row.model)) else {}
    return {name: each.description for name, each in fields.items() if each.description}


def model_summary(row: Row, record: Record) -> str:
    if row.is_reference:
        return "The dataset's own text, scored as a model's would be"
    if record.origin:
        return "Samples made elsewhere, and only scored here"
    return spec.summary if (spec := bundled_model(row.model)) else ""


def dataset_summary(dataset: str) -> str:
    spec = installed().datasets.get(split_variant(dataset)[0])
    return _sentence(spec.summary) if spec and spec.summary else ""


def condition_terms(row: Row) -> list[Term]:
    terms = [Term(f"{row.protocol} protocol", _PROTOCOLS[row.protocol])]
    terms *= TASKS[row.task].has_protocols
    return [*terms, Term(f"{row.preset} preset", _PRESETS[row.preset])]


def _sentence(text: str) -> str:
    return f"{text.rstrip('.')}."
