from textgen_bench._diagnosis.passages import Passage as Passage
from textgen_bench._diagnosis.passages import find_passages as find_leaks  # noqa: F401
