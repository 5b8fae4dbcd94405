"""The bundled metrics. Each family's `__init__.py` describes its own, and imports nothing slow."""

from textgen_bench import MetricSpec, hookimpl
from tgbench_metrics import (
    applications,
    bleu,
    conditioned,
    judges,
    latent,
    likelihood,
    ngrams,
    pretraining,
    realism,
    responses,
)

# In the order of a table's columns. Of two metrics with one role, the earlier has it.
_FAMILIES = (
    realism,
    bleu,
    ngrams,
    likelihood,
    pretraining,
    latent,
    applications,
    responses,
    conditioned,
    judges,
)


@hookimpl
def tgbench_metrics() -> list[MetricSpec]:
    return [spec for family in _FAMILIES for spec in family.SPECS]
