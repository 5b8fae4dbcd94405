"""Models that train at once, or misbehave on purpose. They leave marks in the working folder."""

import json
import os
import random
import time
from pathlib import Path

import numpy as np
from pydantic import SecretStr

import textgen_bench as tgb


class ToyOptions(tgb.Options):
    unused_in_training = frozenset({"mood"})
    unrecorded = frozenset({"threads"})

    fault: str = "none"
    mood: str = "calm"
    key: SecretStr | None = None
    threads: int = 1
    tags: tuple[str, ...] = ()


class Toy(tgb.Model):
    """Joins the halves of two training sentences."""

    def fit(self, data, training):
        print("a plugin may print")
        with open("fits.log", "a") as log:
            log.write(f"{training.seed}\n")
        if self.options.fault == "raise":
            raise RuntimeError("out of ideas")
        if self.options.fault == "blab":
            training.report(0.5, f"using {self.options.key.get_secret_value()}")
            raise RuntimeError(f"{self.options.key.get_secret_value()} was refused")
        if self.options.key:
            Path("key.log").write_text(
                f"{self.options.key.get_secret_value()} {self.options.threads}"
            )
        if self.options.fault == "crash":
            os._exit(7)
        while self.options.fault == "wait" and not Path("go").exists():
            Path(f"waiting-{os.getpid()}").touch()
            time.sleep(0.05)
        self.sentences = [list(sentence) for sentence in data.train.sentences]

    def save(self, folder):
        (folder / "record.json").write_text(json.dumps(self.sentences))

    def load(self, folder):
        self.sentences = json.loads((folder / "record.json").read_text())

    def sample(self, count, seed, decoding):
        rng = random.Random(seed)
        if self.options.fault == "ids":
            return [[1, 2]] * count
        if self.options.fault == "long":
            return ["word " * 4800] * count
        if self.options.fault == "unseeded":
            return [str(np.random.rand())] * count
        if self.options.fault == "shout":
            return [as_shouted(rng.choice(self.sentences)) for _ in range(count)]
        if self.options.fault == "repeat":
            return [" ".join(self.sentences[0])] * count
        pairs = (rng.sample(self.sentences, 2) for _ in range(count))
        return [" ".join(first[:3] + second[3:]) for first, second in pairs]


def as_shouted(words):
    return " ".join(words).upper().replace(" .", ".")


class Capitals(tgb.Metric):
    def measure(self, evaluation):
        sides = {"capitals": evaluation.samples, "capitals/real": evaluation.real}
        texts = {name: " ".join(map(tgb.as_written, side)) for name, side in sides.items()}
        return tgb.Measurement(
            {name: sum(map(str.isupper, text)) / len(text) for name, text in texts.items()}
        )


class ToyOnGpu(Toy):
    @classmethod
    def can_use_gpu(cls):
        return True


class Overlap(tgb.Model):
    def fit(self, data, training):
        pass

    def save(self, folder):
        pass

    def load(self, folder):
        pass

    def relevance(self, queries, documents):
        return np.array(
            [[len({*q} & {*d}) for d in documents.sentences] for q in queries.sentences]
        )

    def respond(self, sources, seed):
        return [" ".join(source) for source in sources]


class Library(tgb.Dataset):
    def load(self):
        pairs = [tgb.Pair(f"say {i // 2}", f"say {i // 2}" + " !" * (i % 2)) for i in range(40)]
        collection = tgb.Collection(
            documents={"d1": "red fox", "d2": "blue whale"},
            queries={"q1": "a whale"},
            judgments={"q1": {"d2": 1}},
        )
        return tgb.Texts(train=pairs, collection=collection)


class TopHit(tgb.Metric):
    def measure(self, evaluation):
        collection = evaluation.corpus.collection
        queries, documents = (
            tgb.Split([tgb.tokenise(text) for text in texts.values()])
            for texts in (collection.queries, collection.documents)
        )
        best = list(collection.documents)[evaluation.model.relevance(queries, documents).argmax()]
        return tgb.Measurement({"top-hit": collection.judgments["q1"].get(best, 0)})


class ExactReply(tgb.Metric):
    def measure(self, evaluation):
        exact = [response.likeliest == response.target for response in evaluation.responses]
        return tgb.Measurement({"exact-reply": np.mean(exact)})


class NotANumber(tgb.Metric):
    def measure(self, evaluation):
        return tgb.Measurement({"nothing": float("nan")})


@tgb.hookimpl
def tgbench_models():
    return [
        tgb.ModelSpec(name="toy", load=Toy, options=ToyOptions, groups=["toys"], in_all=False),
        tgb.ModelSpec(name="overlap", load=Overlap, groups=["toys"], in_all=False),
        tgb.ModelSpec(name="toy-on-gpu", load=ToyOnGpu, options=ToyOptions, in_all=False),
        tgb.ModelSpec(name="absent", load="no_such_package:Model", in_all=False),
    ]


@tgb.hookimpl
def tgbench_datasets():
    return [
        tgb.DatasetSpec(
            name="library", load=Library, tasks=["retrieval", "conditional"], one_target=True
        )
    ]


@tgb.hookimpl
def tgbench_metrics():
    return [
        tgb.MetricSpec(name="top-hit", load=TopHit, task="retrieval", uses_protocol=False),
        tgb.MetricSpec(
            name="exact-reply", load=ExactReply, task="conditional", uses_protocol=False
        ),
        tgb.MetricSpec(name="capitals", load=Capitals, default=False, reads_text=True),
        tgb.MetricSpec(name="not-a-number", load=NotANumber, default=False),
    ]
