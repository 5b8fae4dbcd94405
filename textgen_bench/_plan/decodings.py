"""The decodings of a grid. Each is a row of its own, so that a row never mixes two."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from textgen_bench._core.capabilities import Decoding
from textgen_bench._core.names import ProtocolName
from textgen_bench._plan.grid import Grid
from textgen_bench._scoring.protocols import PLAIN, PROTOCOLS
from textgen_bench._store.documents import SweepPoint


class DecodedRow(NamedTuple):
    label: str
    qualifier: str
    decoding: Decoding
    sweep: SweepPoint | None


def protocol_of(grid: Grid) -> ProtocolName:
    is_tuned = PROTOCOLS[grid.protocol].decoding == "tuned"
    return PLAIN if is_tuned and grid.names_decoding else grid.protocol


def decoded_rows(grid: Grid, label: str, has_latent: bool) -> Iterator[DecodedRow]:
    how = PROTOCOLS[protocol_of(grid)].decoding
    greedy = has_latent and how == "greedy from a latent"
    if how == "tuned" or (greedy and not grid.names_decoding):
        yield DecodedRow(label, "", Decoding(greedy=greedy), None)
        return
    unlimited = [None]
    every = product(grid.top_k or unlimited, grid.top_p or unlimited, grid.temperatures or [1.0])
    for top_k, top_p, temperature in dict.fromkeys(every):
        limits = [f"{name} {v:g}" for name, v in (("top-k", top_k), ("top-p", top_p)) if v]
        # Where the protocol is greedy, even temperature 1 differs from what the bare name means.
        heat = [f"temperature {temperature:g}"] if greedy or temperature != 1 else []
        yield DecodedRow(
            _named(label, heat + limits),
            ", ".join(heat + limits),
            Decoding(temperature=temperature, top_k=top_k, top_p=top_p),
            SweepPoint(curve=_named(label, limits), temperature=temperature),
        )


def _named(label: str, differences: list[str]) -> str:
    return f"{label} ({', '.join(differences)})" if differences else label
