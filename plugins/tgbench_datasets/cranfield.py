"""The Cranfield collection: 1,400 titles, 225 queries and the judgments that join them."""

import re

from textgen_bench import Collection, Dataset, Download, Options, Texts
from tgbench_datasets.files import CRANFIELD_DOCUMENTS, CRANFIELD_JUDGMENTS, CRANFIELD_QUERIES

# Grade 1 is the best and 4 the weakest. The rows with grade -1 are not relevant.
_GAINS = {"1": 4, "2": 3, "3": 2, "4": 1}


class Cranfield(Dataset[Options]):
    def load(self) -> Texts:
        titles, queries = _fields(CRANFIELD_DOCUMENTS, "T"), _fields(CRANFIELD_QUERIES, "W")
        judgments: dict[str, dict[str, int]] = {}
        for line in CRANFIELD_JUDGMENTS.fetch().read_text("utf-8").splitlines():
            query, document, grade = line.split()
            if grade in _GAINS:
                judgments.setdefault(query, {})[document] = _GAINS[grade]
        collection = Collection(documents=titles, queries=queries, judgments=judgments)
        train = [*titles.values(), *queries.values()]
        return Texts(train=train, valid=0.05, test=0.05, collection=collection)


def _fields(download: Download, mark: str) -> dict[str, str]:
    """One field of each entry, by position. The judgments count so, and the queries' ids do not."""
    entries = re.split(r"^\.I \d+ *$", download.fetch().read_text("utf-8"), flags=re.MULTILINE)[1:]
    fields = {}
    for position, entry in enumerate(entries, 1):
        _, *parts = re.split(r"^\.([A-Z]) *$", entry, flags=re.MULTILINE)
        fields[str(position)] = " ".join(parts[2 * parts[::2].index(mark) + 1].split())
    return fields
