"""Every step from an older stored format to the present one.

Documents are upgraded as they are read, so their files stay as they were written.
"""

from typing import Any, TypeVar, cast

from textgen_bench._core.dataset import Sentence
from textgen_bench._data.tokeniser import FOR_OWN_TEXT, TEXYGEN, WORDS_1, tokenise
from textgen_bench._plugins.registry import installed
from textgen_bench._plugins.spelling import split_variant
from textgen_bench._store.documents import FORMAT, Document, Record

OUTPUT_PREFIXES = {"generation": "", "conditional": "responses-"}
"""How a cell's files of outputs were named before tasks were plugins."""
EDITION_OF_FORMAT_2 = 2
"""Earlier records may lack intervals, so a run computes their scores again."""

DocumentT = TypeVar("DocumentT", bound=Document)
_Content = dict[str, Any]


def upgraded(kind: type[DocumentT], content: _Content, version: int) -> DocumentT:
    if version < 3 and kind is Record:
        return cast(DocumentT, _record(content))
    if version < 3 and "label" in content:  # A cell.
        tasks = {task: {"decodes": task == "generation"} for task in content["metrics"]}
        content = content | names_in(content["label"], content["dataset"]) | {"tasks": tasks}
    if version < 3 and "sentences" in content and content.get("tokeniser") == FOR_OWN_TEXT:
        content = content | {"tokeniser": WORDS_1}  # A corpus's tokens.
    return kind.model_validate(content)


def _record(content: _Content) -> Record:
    # Format 1 had one tokeniser, and format 2 named it in every record that it scored.
    more = {
        "scored_in": 2 if content.get("tokeniser") else 1,
        "tokeniser": content.get("tokeniser") or TEXYGEN,
    }
    # These scored a row again at a rival's count. Counts within 5% now compare as they are.
    content = {key: value for key, value in content.items() if key != "at_count"}
    record = Record.model_validate(content | names_in(content["model"], content["dataset"]) | more)
    return record.described(installed())


def names_in(label: str, dataset: str) -> _Content:
    """Before format 3, the parts of a row's name were stored only as they are spelled."""
    name, _, qualifier = label[:-1].rpartition(" (") if label.endswith(")") else ("", "", "")
    (model, changed), (corpus, own) = split_variant(name or label), split_variant(dataset)
    return {
        "variant": {"name": model, "changed": changed},
        "qualifier": qualifier if name else "",
        "dataset_variant": {"name": corpus, "changed": own},
    }


def tokeniser_behind(record: Record) -> str:
    """The one that gives its tokens again."""
    return (
        WORDS_1 if record.scored_in < 3 and record.tokeniser == FOR_OWN_TEXT else record.tokeniser
    )


def format_of_rules(tokeniser: str) -> int:
    """A corpus that was stored in format 2 keeps its tokeniser, for new records too."""
    return 2 if tokeniser == WORDS_1 else FORMAT


def tokenise_format_1_sample(text: str) -> Sentence:
    """Format 1 scored every other mark of a model as a word, and its records must still verify."""
    return tokenise(text.lower().partition("</s>")[0])
