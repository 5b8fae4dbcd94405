"""The six VAEs of Marques 2019, each a choice of the kit's parts, and two relatives."""

from collections.abc import Mapping
from typing import Any

from textgen_bench import ModelSpec, Preset, hookimpl
from textgen_bench.toolkit import DECODER_PRESETS, vae
from tgbench_vae.options import (
    HE,
    GrammarVaeOptions,
    LengthVaeOptions,
    VaeOptions,
)

TGBENCH_API = 1

_REVISION = 1

_SMALL = DECODER_PRESETS["quick"] | {"latent_size": 16}
_QUICK = _SMALL | {"kl_epochs": 2, "aggressive_epochs": 1, "inner_steps": 1}
_PAPER = DECODER_PRESETS["paper"] | HE
# A short inner loop does not hold the latent open by itself: see docs/evidence/models-marques.md.
_FLOOR = {"kl_floor": 4}
# The bag of words needs no floor. Grammar's own loss keeps its latent open, and weighs the tags
# by as much as COCO's validation perplexity can bear.
_BAG_OF_WORDS = {"kl_floor": 0}
_JOINT = _BAG_OF_WORDS | {"joint": True, "aggressive": False, "bow_weight": 0.5, "tag_weight": 1.5}
_REMEDIES: dict[str, Any] = {
    "autoencoder_epochs": 3,
    "latent_size": 16,
    "free_bits": 0.35,
    "tied": True,
}
# Marques 2019 kept the latent open on this small corpus only so.
_CRANFIELD_PAPER = {"kl_start": 0.001, "kl_floor": 2}

# Sizes and word dropout from the code of Bahuleyan 2018, and what two cores can do of them.
_SNLI: dict[Preset, dict[str, Any]] = {
    "cpu": {
        "bidirectional": True,
        "latent_size": 100,
        "shortlist": 100,
        "tied": True,
        "forget_bias": 2,
        "dropout": 0,
        "learning_rate": 0.005,
        "batch_size": 64,
        "max_epochs": 16,
    },
    "paper": {
        "bidirectional": True,
        "embedding_size": 300,
        "hidden_size": 200,
        "latent_size": 100,
        "dropout": 0.2,
        "init_range": None,
        "forget_bias": 1,
        "optimiser": "adam",
        "learning_rate": 0.001,
        "batch_size": 128,
        "max_epochs": 20,
    },
}
_RISING_WORD_DROPOUT = {"word_dropout": 0.5, "word_dropout_epochs": 10}

_CLASSES: dict[type[VaeOptions], str] = {
    VaeOptions: "tgbench_vae.models:Vae",
    LengthVaeOptions: "tgbench_vae.models:LengthVae",
    GrammarVaeOptions: "tgbench_vae.grammar:GrammarVae",
}


def _on_snli(**more: Any) -> dict[str, dict[Preset, dict[str, Any]]]:
    presets = {preset: values | more for preset, values in _SNLI.items()}
    return dict.fromkeys(["snli", "snli-small"], presets)


def _spec(
    name: str,
    summary: str,
    options: type[VaeOptions],
    cost: float,
    at_cpu: Mapping[str, Any] | None = None,
    **parts: Any,
) -> ModelSpec:
    floor = _FLOOR if parts.get("aggressive") else {}
    cpu = {**floor, **parts, **(at_cpu or {})}
    paper = _PAPER | (
        {"grammar_epochs": _PAPER["max_epochs"]} if options is GrammarVaeOptions else {}
    )
    return ModelSpec(
        name=name,
        summary=summary,
        load=_CLASSES[options],
        options=options,
        presets={"quick": _QUICK | floor | parts, "cpu": cpu, "paper": paper | parts},
        dataset_presets=_on_snli(**_RISING_WORD_DROPOUT)
        | ({"cranfield": {"paper": _CRANFIELD_PAPER}} if floor else {}),
        groups=["vaes"],
        needs_tags=options is GrammarVaeOptions,
        latents=("content", "grammar") if options is GrammarVaeOptions else (),
        cost=cost,
        revision=_REVISION,
    )


@hookimpl
def tgbench_models() -> list[ModelSpec]:
    return [
        _spec("vae", "A plain variational autoencoder (VAE) of sentences", VaeOptions, 1),
        _spec(
            "aggressive-vae",
            "A variational autoencoder whose encoder gets extra updates",
            VaeOptions,
            2,
            aggressive=True,
        ),
        _spec(
            "length-vae",
            "An aggressive variational autoencoder that is told each sentence's length",
            LengthVaeOptions,
            2.1,
            aggressive=True,
        ),
        _spec(
            "length-bow-vae",
            "A length-aware variational autoencoder with a bag-of-words loss",
            LengthVaeOptions,
            2.3,
            _BAG_OF_WORDS,
            aggressive=True,
            bow_weight=1,
        ),
        _spec(
            "double-vae",
            "An aggressive variational autoencoder with two layers",
            VaeOptions,
            3,
            aggressive=True,
            layers=2,
        ),
        _spec(
            "disentangled-vae",
            "A length-aware variational autoencoder with a second latent for grammar",
            GrammarVaeOptions,
            2.2,
            _JOINT,
            aggressive=True,
        ),
        ModelSpec(
            name="remedied-vae",
            summary="A variational autoencoder with pre-training, free bits and tied embeddings",
            load=_CLASSES[VaeOptions],
            options=VaeOptions,
            presets={
                "quick": _QUICK | _REMEDIES | {"autoencoder_epochs": 1, "max_epochs": 3},
                # Its validation loss still falls at 18 epochs, where `lstm`'s has long been flat.
                "cpu": _REMEDIES | {"max_epochs": 28},
                "paper": _PAPER | _REMEDIES | {"autoencoder_epochs": 10},
            },
            cost=1.3,
            revision=_REVISION,
        ),
        ModelSpec(
            name="autoencoder",
            summary="The VAE's encoder and decoder, with no noise and no KL term",
            load="tgbench_vae.models:Autoencoder",
            options=vae.AutoencoderOptions,
            presets=DECODER_PRESETS | {"quick": _SMALL},
            dataset_presets=_on_snli(),
            revision=_REVISION,
        ),
    ]
