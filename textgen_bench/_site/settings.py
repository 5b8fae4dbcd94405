"""`site.json`: what the keeper of a published folder says of it, and no record can."""

from pathlib import Path

from pydantic import Field, ValidationError

from textgen_bench._core.errors import InputError
from textgen_bench._store.documents import Document

SETTINGS = "site.json"

_LARGEST = 2**20


class Settings(Document):
    title: str = Field(default="Text generation leaderboards", min_length=1, max_length=200)
    repository: str | None = Field(default=None, pattern=r"^https://[\w.-]+(/[\w.~-]+)+$")
    """The copy of tgbench that holds these boards, and takes submissions."""
    moved: object = None
    """Ignored. A folder that an earlier release published may have it."""


def read_settings(root: Path) -> Settings:
    path = root / SETTINGS
    if path.is_symlink() or (path.exists() and not (path.is_file() and _is_small(path))):
        raise InputError(f"{path} must be a plain file of at most {_LARGEST >> 20} MiB.")
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"{part!r}: " for part in fault["loc"][:2])
        raise InputError(
            f"{path}: {place}{fault['msg']}. It is a JSON object in UTF-8 that may give a title "
            "and a repository (https://HOST/PATH)."
        ) from None


def _is_small(path: Path) -> bool:
    return path.stat().st_size <= _LARGEST
