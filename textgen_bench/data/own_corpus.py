"""A user's own corpus, given by path, as a dataset."""

from functools import partial
from pathlib import Path

from textgen_bench.data.files import SUFFIXES, Source, read_lines
from textgen_bench.errors import InputError
from textgen_bench.interfaces.dataset import Dataset, Texts
from textgen_bench.interfaces.options import Options
from textgen_bench.interfaces.specs import DatasetSpec

_STEMS = {
    "train": ("train", "training"),
    "valid": ("valid", "validation", "val", "dev"),
    "test": ("test",),
}


def own_corpus(source: Source) -> DatasetSpec:
    # The name leaves the folders out, because records get published.
    name = source.path.resolve().name + (f":{source.column}" if source.column else "")
    return DatasetSpec(name=name, load=partial(_OwnCorpus, source))


class _OwnCorpus(Dataset[Options]):
    def __init__(self, source: Source, options: Options) -> None:
        super().__init__(options)
        self._source = source

    def load(self) -> Texts:
        path, column = self._source
        if not path.is_dir():
            return Texts(train=read_lines(path, column))
        files = {split: file for split in _STEMS if (file := _file_of(path, split))}
        if "train" not in files:
            raise InputError(
                f"{path}: no training file. Add train.txt; valid.txt and test.txt are optional."
            )
        splits = {split: read_lines(file, column) for split, file in files.items()}
        return Texts(
            train=splits["train"],
            valid=splits.get("valid", Texts.valid),
            test=splits.get("test", Texts.test),
        )


def _file_of(folder: Path, split: str) -> Path | None:
    found = sorted(
        path
        for path in folder.iterdir()
        if path.stem.lower() in _STEMS[split] and path.suffix.lower() in SUFFIXES
    )
    if len(found) > 1:
        names = " and ".join(path.name for path in found)
        raise InputError(f"{folder}: {names} could each be the {split} split. Keep one.")
    return found[0] if found else None
