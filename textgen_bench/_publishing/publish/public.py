"""Which records are on a corpus that anyone may read."""

from contextlib import suppress
from functools import cache

from textgen_bench._core.errors import TgbenchError
from textgen_bench._plugins.registry import installed
from textgen_bench._publishing.verify.sources import Corpora
from textgen_bench._store.documents import Record

# The corpora of the boards that were published in format 2, so that those need no download.
_PUBLISHED = {
    "47484725ea4bab65",  # coco
    "27a2f0197d4b0a2b",  # emnlp-news-small
    "7b80abed549c4a5c",  # snli-small
    "bfa9ea89ae5847f5",  # cranfield
    "f48609529bc78007",  # cranfield[documents=abstracts]
    "1b4ef9733e12b647",  # ptb
    "df52cfb228fe506a",  # chinese-poems
    "5115e36c9248f955",  # multi30k-de
    "7f7e28a2eabd2fb3",  # squad-qg-small
    "75f29472b8961f66",  # cornell-small
    "df7ed62b8c1d6423",  # oracle
    "b5aa36b355e411fe",  # arithmetic
}


def is_public(record: Record) -> bool:
    """A record from before format 3 does not say, so its corpus's checksum must."""
    if record.public is not None:
        return record.public
    if record.data in _PUBLISHED:
        return True
    # The name only tells which public dataset to hold the checksum against.
    spec = installed().datasets.get(record.dataset_variant.name)
    if spec and spec.public and all(file.find() for file in spec.downloads):
        with suppress(TgbenchError):
            _registered().of(record)
            return True
    return False


@cache
def _registered() -> Corpora:
    return Corpora(installed(), (), None)
