"""Each GAN's options at each preset, and on the datasets where they differ. Imports no torch."""

from typing import Any

from textgen_bench import Preset
from textgen_bench.toolkit import DECODER_PRESETS, ORACLE_PRESETS

Values = dict[str, Any]
Presets = dict[Preset, Values]

_NO_PRETRAINING = {"max_epochs": 0, "critic_warmup": 0}

_QUICK = DECODER_PRESETS["quick"] | {
    "rounds": 10,
    "critic_steps": 2,
    "critic_warmup": 30,
    "critic_filters": 16,
}
_OWN_QUICK: dict[str, Values] = {
    "seqgan": {"rollouts": 2},
    "rankgan": {"rollouts": 2},
    "leakgan": {"rollouts": 2, "max_epochs": 2, "critic_warmup": 10, "rounds": 5},
    "gsgan": _NO_PRETRAINING,
    "relgan": {"hidden_size": 32, "max_epochs": 2, "critic_warmup": 0, "critic_steps": 1},
}

# A critic whose embedding starts small learns in a quarter of the steps.
_CPU = {"critic_init_range": 0.2, "generator_rate": 0.0003, "rounds": 100}
_WARMED = _CPU | {"critic_warmup": 900, "critic_passes": 3, "critic_steps": 1}
_OWN_CPU: dict[str, Values] = {
    "seqgan": _WARMED | {"rollouts": 2},
    "maligan": _WARMED | {"rounds": 150},
    "rankgan": _WARMED | {"rollouts": 2, "rounds": 80},
    "leakgan": _CPU | {"rollouts": 2, "rounds": 60, "critic_steps": 1, "critic_passes": 3},
    "textgan": _WARMED,
    # With no penalty the critic is soon sure, and the generator flees to one word or to twenty.
    "gsgan": {
        "embedding_size": 32,
        "hidden_size": 64,
        "rounds": 1200,
        "adversarial_batch": 32,
        "generator_rate": 0.002,
        "beta1": 0.5,
        "critic_init_range": 0.2,
        "reads_filling": True,
        "gradient_penalty": 0.1,
        "first_temperature": 2,
        "last_temperature": 2,
    },
    "relgan": _CPU | {"rounds": 150},
}

_ORACLE = {"generator_rate": 0.002}
_OWN_ORACLE: dict[str, Values] = {
    "seqgan": {"rollouts": 1, "rounds": 120},
    "rankgan": {"rollouts": 1, "rounds": 120},
    "maligan": {"rounds": 220},
    "leakgan": {"rollouts": 1, "interleave": None},
}

_GSGAN_ON_ARITHMETIC = {"embedding_size": 16, "hidden_size": 32, "adversarial_batch": 64}

# Texygen's sizes and schedule (Zhu et al. 2018). It never halves its rate.
_PAPER = {
    "embedding_size": 32,
    "hidden_size": 32,
    "shortlist": None,
    "dropout": 0,
    "learning_rate": 0.01,
    "batch_size": 64,
    "max_epochs": 80,
    "halve_after": 80,
    "rounds": 100,
    "generator_rate": 0.01,
    "critic_steps": 45,
    "critic_warmup": 240,
    "critic_rate": 0.0001,
    "critic_filters": 100,
    "critic_init_range": 1,
}
_OWN_PAPER: dict[str, Values] = {
    "seqgan": {"rollouts": 16, "critic_l2": 0.2},
    "maligan": {"critic_l2": 0.2},
    "rankgan": {"rollouts": 16, "gamma": 16},
    "leakgan": {
        "rollouts": 4,
        "goal_size": 16,
        "interleave": 10,
        "interleaved_epochs": 5,
        "critic_warmup": 3,
        "critic_rate": 0.00005,
        "critic_embedding_size": 64,
        "critic_l2": 0.2,
    },
    "textgan": {"generator_steps": 100, "sharpness": 1000, "mmd_weight": 0.1},
    "gsgan": _NO_PRETRAINING
    | {
        "generator_steps": 10,
        "generator_rate": 0.001,
        "first_temperature": 10,
        "last_temperature": 10,
        "critic_lstm_size": 20,
    },
    # Texygen has none, so these are its authors' for COCO, who stop 40% along a rise to 100.
    "relgan": {
        "hidden_size": 512,
        "max_epochs": 150,
        "halve_after": 150,
        "rounds": 2000,
        "generator_rate": 0.0001,
        "last_sharpness": 6.3,
        "critic_steps": 5,
        "critic_warmup": 0,
        "critic_embedding_size": 64,
        "critic_filters": 400,
        "critic_init_range": 0.025,
        "representations": 64,
    },
}


def of(name: str) -> Presets:
    return {
        "quick": _QUICK | _OWN_QUICK.get(name, {}),
        "cpu": _OWN_CPU[name],
        "paper": _PAPER | _OWN_PAPER[name],
    }


def by_dataset(name: str) -> dict[str, Presets]:
    on_cpu = ORACLE_PRESETS["cpu"] | _ORACLE | _OWN_ORACLE.get(name, {})
    found: dict[str, Presets] = {"oracle": ORACLE_PRESETS | {"cpu": on_cpu}}
    if name == "gsgan":
        found["arithmetic"] = {"cpu": _GSGAN_ON_ARITHMETIC}
    return found
