"""The decodings of a grid. Each is a row of its own, so that a row never mixes two."""

from collections.abc import Iterator
from typing import NamedTuple

from textgen_bench._core.capabilities import Decoding
from textgen_bench._plan.grid import Grid
from textgen_bench._store.documents import SweepPoint
from textgen_bench._tasks.protocols import PROTOCOLS


class Variant(NamedTuple):
    label: str
    qualifier: str
    decoding: Decoding
    sweep: SweepPoint | None


def variants(grid: Grid, label: str, has_latent: bool) -> Iterator[Variant]:
    greedy = has_latent and PROTOCOLS[grid.protocol].greedy_from_latent
    if greedy and not (grid.temperatures or grid.top_k or grid.top_p):
        yield Variant(label, "", Decoding(greedy=True), None)
        return
    limits = [f"{n} {v:g}" for n, v in (("top-k", grid.top_k), ("top-p", grid.top_p)) if v]
    for temperature in dict.fromkeys(grid.temperatures or [1.0]):
        # Where the protocol is greedy, even temperature 1 differs from what the bare name means.
        heat = [f"temperature {temperature:g}"] if greedy or temperature != 1 else []
        yield Variant(
            _named(label, heat + limits),
            ", ".join(heat + limits),
            Decoding(temperature=temperature, top_k=grid.top_k, top_p=grid.top_p),
            SweepPoint(curve=_named(label, limits), temperature=temperature),
        )


def _named(label: str, differences: list[str]) -> str:
    return f"{label} ({', '.join(differences)})" if differences else label
