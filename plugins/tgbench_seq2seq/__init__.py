"""The encoder-decoders of Bahuleyan 2018, each a setting of the same parts."""

from typing import Any

from textgen_bench import ModelSpec, Preset, hookimpl
from tgbench_seq2seq.options import (
    AttentionOptions,
    VariationalAttentionOptions,
    VedOptions,
)

TGBENCH_API = 1

_PRESETS: dict[Preset, dict[str, Any]] = {
    "quick": {
        "embedding_size": 32,
        "hidden_size": 64,
        "latent_size": 16,
        "dropout": 0.1,
        "learning_rate": 0.01,
        "max_epochs": 6,
    },
    "cpu": {},
    # From the author's code, which never halves its rate.
    "paper": {
        "embedding_size": 300,
        "hidden_size": 200,
        "latent_size": 100,
        "shortlist": None,
        "tied": False,
        "most_words": 40_000,
        "decay": 0.75,
        "batch_size": 100,
        "max_epochs": 10,
        "halve_after": 10,
    },
}
_DIALOGUE = {preset: {"source_tokens": 20} for preset in _PRESETS}


def _spec(name: str, summary: str, options: type[VedOptions], **parts: Any) -> ModelSpec:
    attends = issubclass(options, AttentionOptions)
    return ModelSpec(
        name=name,
        summary=summary,
        load=f"tgbench_seq2seq.models:{'AttendingVed' if attends else 'Ved'}",
        options=options,
        presets={preset: values | parts for preset, values in _PRESETS.items()},
        dataset_presets=dict.fromkeys(["cornell", "cornell-small"], _DIALOGUE),
        groups=["veds"],
        cost=1.5 if attends else 1.2,
        revision=1,
    )


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        _spec("ded", "A deterministic encoder-decoder", VedOptions, latent_size=0),
        _spec(
            "ded-attn",
            "A deterministic encoder-decoder with attention",
            AttentionOptions,
            latent_size=0,
        ),
        _spec(
            "ved-attn",
            "A variational encoder-decoder with deterministic attention",
            AttentionOptions,
        ),
        _spec(
            "ved-vattn-zero",
            "A variational encoder-decoder whose attention has the prior N(0, I)",
            VariationalAttentionOptions,
            prior="zero",
        ),
        _spec(
            "ved-vattn-mean",
            "A variational encoder-decoder whose attention's prior is the source's mean state",
            VariationalAttentionOptions,
        ),
    ]
