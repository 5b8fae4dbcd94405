"""What the site says of scores, notes, models and boards. Most of it is stored with the results."""

import re
from dataclasses import dataclass, field

from textgen_bench._core.drawing import shortened
from textgen_bench._core.specs import Better, Role
from textgen_bench._leaderboard.about import About
from textgen_bench._leaderboard.key import REFERENCE
from textgen_bench._leaderboard.notes import FLAGS, REPEATED_SEEDS
from textgen_bench._leaderboard.row import Row
from textgen_bench._plugins.spelling import spelled
from textgen_bench._store.documents import Record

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
    "tuned": "Each model is sampled at the temperature that suits it best, which is searched for "
    "without the test text. Otherwise it is Texygen's protocol.",
    "texygen": "As in the Texygen benchmark, up to 10,000 texts are sampled, and are held against "
    "the whole corpus.",
    "thesis": "As in Marques (2019), 256 texts are held against 500 real ones, and a "
    "model with a latent code writes the likeliest words for a random code.",
}


@dataclass(frozen=True)
class Term:
    """Something on a page that a newcomer may ask about."""

    label: str
    explanation: str
    """Empty if the label says it all."""
    is_warning: bool = False


@dataclass
class Glossary:
    """The terms that one page has used so far, each with the id of its explanation."""

    ids: dict[Term, str] = field(default_factory=dict)

    def id_of(self, term: Term) -> str:
        return self.ids.setdefault(term, f"t{len(self.ids)}")


DAGGER = Term(
    "†",
    "Self-reported. It needs the model's weights, people's ratings or text that is not published, "
    "so nobody can check it here.",
)
RANK = Term(
    "rank",
    "A row's place by the first score. Rows that copy or repeat their text come after all others.",
)
RANGE = Term(
    "range",
    "The ranks that the evidence allows, with 95% confidence and corrected for the many "
    "comparisons. Where two rows' ranges overlap, their order may be chance. A row whose seeds "
    "disagree, or that has only one, has a wide range.",
)
BOLD = Term(
    "bold",
    "The best score in a column, and those next to it that could be first, by the test that gives "
    "the ranges.",
)
TEMPERATURE = Term(
    "temperature",
    "How boldly the model was sampled: the mean over its seeds of the temperature at which it "
    "scored best, searched for without the test text. Its page shows the search.",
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
    "tgbench compare prints. That test is of two rows alone, so it may tell apart two whose "
    "ranges overlap. It names no winner where a model has one seed.",
)
PARAMETERS = Term("parameters†", f"How many weights the model has. {DAGGER.explanation}")
TRAINING = Term(
    "training†", "Self-reported: the mean time that one seed took to train, on the row's machine."
)


def score_term(name: str, about: About) -> Term:
    qualifier, score = about.scores[name]
    sentences = [score.meaning or "Its metric left no description of it"]
    if name == about.ranked_by and about.parts:
        sentences.append(f"The parts are {', '.join(map(about.part_name, about.parts))}")
    roles: tuple[Role, ...] = ("quality", "variety")
    sentences += [f"It measures {r}" for r in roles if r != name and name in about.roles[r]]
    if f"“{re.sub(r'-[0-9]+$', '', qualifier)}”" in about.task.key:
        sentences.append(about.task.key)
    sentences.append(DIRECTIONS[score.better].capitalize())
    return Term(name, " ".join(map(sentence, sentences)))


def weakest_term(about: About) -> Term:
    parts = (
        f"{about.part_name(n)}: {sentence(about.scores[n].about.meaning)}" for n in about.parts
    )
    whole = f"The part of {about.ranked_by} that cost the row most."
    return Term("weakest part", " ".join([whole, *parts]))


def tags_of(row: Row, record: Record) -> list[Term]:
    """Its flags and its notes."""
    flags = [Term(flag, f"The model {FLAGS[flag]}.", True) for flag in row.flags]
    # A model without randomness repeats its seeds, through no fault.
    doubts = [
        Term(kind.replace("-", " "), f"{text[0].upper()}{text[1:]}.", kind != REPEATED_SEEDS)
        for kind, text in row.marks.items()
    ]
    return [*flags, *doubts, *(_note_term(note, record) for note in row.notes)]


def _note_term(note: str, record: Record) -> Term:
    """A note that names one of the model's options and its value is explained by that option."""
    for name, meaning in record.descriptions.model.options.items():
        if note.lower() == f"{name.replace('_', ' ')} {spelled(record.options.get(name))}":
            return Term(note, f"The model's option {name}. {sentence(meaning)}")
    return Term(shortened(note, _LONGEST_NOTE), sentence(note) * (len(note) > _LONGEST_NOTE))


def model_summary(row: Row, record: Record) -> str:
    if row.is_reference:
        return "The dataset's own text, scored as a model's would be"
    if record.origin:
        return "Samples made elsewhere, and only scored here"
    about, changed = record.descriptions.model, record.variant.changed
    # What a switch means is also what it does to the row, such as making it a control.
    switches = [about.options.get(name, "") for name, value in changed.items() if value is True]
    return ". ".join(each.rstrip(".") for each in [about.summary, *switches] if each)


def search_words(record: Record) -> str:
    """What the filter finds a row by, besides all that the row shows."""
    about = record.descriptions.model
    return " ".join([record.model, *about.groups, about.summary]).lower()


def finding_text(summary: str) -> str:
    return summary.replace("[withheld]", "a withheld phrase of the corpus")


def condition_terms(row: Row) -> list[Term]:
    terms = [Term(f"{row.protocol} protocol", _PROTOCOLS[row.protocol])]
    terms *= row.about.task.decodes
    return [*terms, Term(f"{row.preset} preset", _PRESETS[row.preset])]


def sentence(text: str) -> str:
    return text and f"{text.rstrip('.')}."
