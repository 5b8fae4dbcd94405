"""The Cranfield collection: 1,400 documents, 225 queries and the judgments that join them."""

import re

from textgen_bench import Collection, Dataset, Download, Texts
from tgbench_datasets import CranfieldOptions
from tgbench_datasets.files import CRANFIELD_DOCUMENTS, CRANFIELD_JUDGMENTS, CRANFIELD_QUERIES

# Grade 1 is the best and 4 the weakest. The rows with grade -1 are not relevant.
_GAINS = {"1": 4, "2": 3, "3": 2, "4": 1}

_MARK = re.compile(r"^\.[A-Z] *$", re.MULTILINE)
_TITLE = re.compile(r"^\.T *$(.*?)^\.A *$", re.MULTILINE | re.DOTALL)
# To the entry's end, because three abstracts have stray marks within them. Each repeats its title.
_TEXT = re.compile(r"^\.W *$(.*)", re.MULTILINE | re.DOTALL)


class Cranfield(Dataset[CranfieldOptions]):
    def load(self) -> Texts:
        titles, queries = _fields(CRANFIELD_DOCUMENTS, _TITLE), _fields(CRANFIELD_QUERIES, _TEXT)
        whole = self.options.documents == "abstracts"
        documents = _fields(CRANFIELD_DOCUMENTS, _TEXT) if whole else titles
        judgments: dict[str, dict[str, int]] = {}
        for line in CRANFIELD_JUDGMENTS.fetch().read_text("utf-8").splitlines():
            query, document, grade = line.split()
            if grade in _GAINS:
                judgments.setdefault(query, {})[document] = _GAINS[grade]
        collection = Collection(
            documents=documents, queries=queries, judgments=judgments, titles=titles
        )
        train = [*documents.values(), *queries.values()]
        return Texts(train=train, valid=0.05, test=0.05, collection=collection)


def _fields(download: Download, field: re.Pattern[str]) -> dict[str, str]:
    """One field of each entry, by position. The judgments count so, and the queries' ids do not."""
    entries = re.split(r"^\.I \d+ *$", download.fetch().read_text("utf-8"), flags=re.MULTILINE)[1:]
    fields = {}
    for position, entry in enumerate(entries, 1):
        fields[str(position)] = " ".join(_MARK.sub("", field.findall(entry)[0]).split())
    return fields
