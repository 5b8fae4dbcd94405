"""Helpers that tests share."""

import os
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

import pytest

import textgen_bench as tgb
from textgen_bench import discover, tokenise
from textgen_bench._plugins.choices import choose, corpus_of
from textgen_bench._plugins.registry import installed
from textgen_bench._scoring.real_text import RealText
from textgen_bench._scoring.scorer import TaskScorer
from textgen_bench._store.documents import Record
from textgen_bench._store.upgrade import names_in

TOYS = Path(__file__).with_name("toy_plugin.py")

SENTENCES = [
    f"{who} {does} {what}."
    for who in ("a cat", "the café owner", "two dogs, both old,", "a tall girl", "our neighbour")
    for does in ("sees", "paints", "runs towards", "doesn't like")
    for what in ("a boat", "the red door", "some naïve art")
]

# The metrics for tests that are not about metrics. The rest take seconds to import.
BLEU = "dataset-target,bleu,self-bleu"

HOSTILE = "</title></script><img src=x onerror=alert(1)> {{7*7}} $(ls) '\" ../.."

TINY = {"embedding_size": 8, "hidden_size": 12, "max_epochs": 2, "shortlist": 40}
TINY_GAN = {"rounds": 2, "critic_warmup": 2, "adversarial_batch": 8, "critic_filters": 4}


downloads = pytest.mark.skipif(
    not os.environ.get("TGBENCH_TESTS_DOWNLOAD"),
    reason="downloads a pretrained model: set TGBENCH_TESTS_DOWNLOAD=1",
)


def skip_without(what, remedy):
    """CI has everything, so there a skip would hide a fault."""
    stop = pytest.fail if os.environ.get("TGBENCH_TESTS_NEED_DATA") else pytest.skip
    stop(f"needs {what}: {remedy}")


def write(path, lines, encoding="utf-8", newline="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(line + newline for line in lines).encode(encoding))
    return path


def sentences(*texts):
    return [tokenise(text) for text in texts]


def build(kind, name, preset="quick", **options):
    return choose(getattr(discover(), kind)[name], preset, options).build()


def tiny(name, **options):
    sizes = TINY | (TINY_GAN if name.endswith("gan") else {})
    return build("models", name, **(options if name == "ngram" else sizes | options))


def load_corpus(name, **options):
    return corpus_of(choose(discover().datasets[name], "quick", options))


@cache
def scenes(size=200):
    corpus, tag = load_corpus("scenes", size=size), discover().taggers["scenes-lexicon"].resolve()
    splits = {name: getattr(corpus, name) for name in ("train", "valid", "test")}
    return replace(corpus, **{n: replace(s, tags=tag(s.sentences)) for n, s in splits.items()})


class StoppedError(Exception):
    pass


@dataclass
class MemoryTraining:
    """A `Training` that keeps checkpoints in memory, and can stop right after one."""

    seed: int = 0
    stop_after: int | None = None
    checkpoints: dict = field(default_factory=dict)
    saved: int = 0

    def track(self, step, figures):
        pass

    def report(self, done, message=""):
        assert 0 <= done <= 1

    def save_checkpoint(self, name, data):
        self.checkpoints[name] = data
        self.saved += 1
        if self.saved == self.stop_after:
            raise StoppedError

    def load_checkpoint(self, name):
        return self.checkpoints.get(name)

    def shared(self, key, compute):
        return compute()


def fitted(name, corpus=None, seed=0, **options):
    model = tiny(name, **options)
    model.fit(corpus or scenes(), MemoryTraining(seed))
    return model


def scorer_of(against, task="generation", protocol="texygen"):
    """Against a corpus or a list of references."""
    side = "corpus" if isinstance(against, tgb.Corpus) else "references"
    real = RealText(data="", tokeniser="texygen", **{side: against})
    return TaskScorer(spec=installed().tasks[task], real=real, protocol=protocol)


def evaluation_of(samples, against, protocol="texygen"):
    return scorer_of(against, protocol=protocol).evaluation(samples)


_CLOCK = count()


def record(model, distance, **changes):
    fields = {
        "model": model,
        "scores": {"target-distance": distance},
        "headline": ["target-distance"],
        "options": {},
        "revision": "1",
        "dataset": "own",
        "data": "abc",
        "task": "generation",
        "protocol": "texygen",
        "preset": "cpu",
        "seed": 0,
        "device": "cpu",
        "cell": "c",
        "recipe": "r",
        "metrics": {"dataset-target": "1"},
        "better": {"target-distance": "lower"},
        "metric_options": {},
        "self_reported": [],
        "sweep": None,
        "origin": None,
        "decoding": None,
        "sample_count": 10_000,
        "samples_sha256": None,
        "training": None,
        "created": datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=next(_CLOCK)),
    }
    fields |= {"tokeniser": "texygen"} | changes
    return Record(**names_in(fields["model"], fields["dataset"]) | fields).described(installed())


def measured(model, distance, margin=0.01, **changes):
    """A record whose every score has an interval, as a row of one seed needs for a rank."""
    scores = changes.get("scores", {"target-distance": distance})
    intervals = {name: (max(0, value - margin), value + margin) for name, value in scores.items()}
    return record(model, distance, **{"intervals": intervals} | changes)
