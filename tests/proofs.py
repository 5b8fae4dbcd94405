"""The tables of docs/evidence: python tests/proofs.py NAME, for a name at the end of this file.

The tests in `tests/metrics` run small versions of the same.
"""

import os
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from tabulate import tabulate

from support import MemoryTraining, build, evaluation_of, load_corpus, skip_without
from textgen_bench import (
    Corpus,
    Decoding,
    Labelled,
    Scorer,
    Split,
    Texts,
    discover,
    read_lines,
    tokenise,
)
from tgbench_datasets.scenes import log_probabilities
from tgbench_datasets.scenes.rules import GRAMMAR

SHARES = (0, 0.05, 0.1, 0.25, 0.5)
# A bundled dataset, or a file of the evidence folder.
CORPORA = {
    "captions": "coco",
    "reviews": "reviews/real.txt",
    "news": "news-llm/real.txt",
    "web text": "web-decoding/real.txt",
    "German captions": "multi30k-de",
    "Chinese poems": "chinese-poems",
}


def measured(samples, against):
    return build("metrics", "realism").measure(evaluation_of(samples, against))


def realism(samples, against):
    return measured(samples, against).scores["realism"]


def trained(name, corpus, preset="cpu", **options):
    model = build("models", name, preset, **options)
    model.fit(corpus, MemoryTraining())
    return model


def sampled(model, corpus, count):
    return [tokenise(text, corpus.tokeniser) for text in model.sample(count, 0, Decoding())]


def samples_of(name, corpus, count, preset="cpu", **options):
    return sampled(trained(name, corpus, preset, **options), corpus, count)


@cache
def coco_lstm():
    return samples_of("lstm", load_corpus("coco"), 10_000)


def evidence_file(name):
    path = Path(os.environ.get("TGBENCH_DATA_DIR", "."), "..", "evidence", name)
    if not path.is_file():
        skip_without("other systems' outputs", "put the folder evidence beside TGBENCH_DATA_DIR")
    return path


@cache
def evidence(name):
    return [tokenise(line, "words") for line in read_lines(evidence_file(name))]


def real_texts(name):
    source = CORPORA[name]
    return evidence(source) if "/" in source else load_corpus(source).training_file


def parted(texts, count, seed):
    texts = random.Random(seed).sample(texts, len(texts))
    return texts[:count], texts[count:]


def fresh_scenes(count, seed=1):
    rng = random.Random(seed)
    return [GRAMMAR.draw(rng) for _ in range(count)]


def shuffle(words, rng, tokens):
    return rng.sample(words, len(words))


def replace_two_words(words, rng, tokens):
    places = rng.sample(range(len(words)), 2)
    return [rng.choice(tokens) if place in places else word for place, word in enumerate(words)]


def swap_neighbours(words, rng, tokens):
    place = rng.randrange(len(words) - 1)
    return [*words[:place], words[place + 1], words[place], *words[place + 2 :]]


def cut_in_half(words, rng, tokens):
    return words[: len(words) // 2]


CORRUPTIONS = [shuffle, replace_two_words, swap_neighbours, cut_in_half]


def corruption_curve(corpus, held_out, corrupt):
    """Realism as more sentences are corrupted. Each step keeps the damage of the one before."""
    rng, tokens = random.Random(0), list(chain.from_iterable(held_out))
    damaged = [tuple(corrupt(list(sentence), rng, tokens)) for sentence in held_out]
    cuts = [round(share * len(held_out)) for share in SHARES]
    return [realism(damaged[:cut] + held_out[cut:], corpus) for cut in cuts]


def against_truth(corpus, models, count):
    """Per model: its name, realism, and KL and Jensen-Shannon divergence from the grammar."""
    real = fresh_scenes(count)
    for name, options in models:
        model = trained(name, corpus, **options)
        samples = sampled(model, corpus, count)
        (p_real, q_real), (p_own, q_own) = (
            (np.array(log_probabilities(side)), -model.negative_log_likelihood(Split(side)))
            for side in (real, samples)
        )
        halves = [p_real - np.logaddexp(p_real, q_real), q_own - np.logaddexp(p_own, q_own)]
        yield (
            f"`{name}[{','.join(f'{key}={value}' for key, value in options.items())}]`",
            realism(samples, corpus),
            np.mean(p_real - q_real),
            np.log(2) + np.mean(halves),
        )


USES = ("whole", "edited", "trimmed", "spliced", "inside")


def mixed(samples, real, use, share):
    """The samples, with a share of them replaced by real texts in some disguise."""
    rng, tokens = random.Random(0), list(chain.from_iterable(real))
    tails = defaultdict(list)
    for text in real:
        for place, word in enumerate(text):
            tails[word].append(text[place:])

    def used(text, sample):
        place, middle = rng.randrange(len(text)), len(text) // 2
        return {
            "whole": text,
            "edited": (*text[:place], rng.choice(tokens), *text[place + 1 :]),
            "trimmed": text[:-1],
            "spliced": text[:middle] + rng.choice(tails[text[middle]]),
            "inside": sample + text,
        }[use]

    taken = rng.sample(real, round(share * len(samples)))
    return [*map(used, taken, samples), *samples[len(taken) :]]


def garbled(samples, corpus):
    """Random letters in place of each word that the training text has under three times."""
    rng, counts = random.Random(0), Counter(corpus.word_counts)
    return [
        tuple(w if counts[w] >= 3 else "".join(rng.choices(ascii_lowercase, k=len(w))) for w in s)
        for s in samples
    ]


def show(rows, header):
    print(tabulate(rows, header, "pipe", floatfmt=".3f"), end="\n\n")


def marked(found):
    return f"{found.scores['realism']:.3f}" + " †" * bool(found.flags)


def students(folder=None):
    """A student that was sampled at several temperatures stands at its best one."""
    folder = Path(folder or evidence_file("overfitting/truth.csv").parent)

    def read(name):
        return [tokenise(line, "whitespace") for line in read_lines(folder / f"{name}.txt")]

    corpus = Corpus(**{name: Split(read(f"corpus/{name}")) for name in ("train", "valid", "test")})
    prepared, best = evaluation_of([], corpus), {}
    for name, heat, kl, jensen_shannon in pd.read_csv(folder / "truth.csv").to_numpy():
        found = build("metrics", "realism").measure(
            replace(prepared, samples=read(f"systems/{name}"))
        )
        student, (score, originality, *_) = name.partition("@")[0], found.scores.values()
        row = [score, originality, heat, kl, jensen_shannon]
        best[student] = max(best.get(student, row), row)
    return sorted(([f"`{name}`", *row] for name, row in best.items()), key=lambda row: -row[1])


def overfitting(folder=None):
    rows = students(folder)
    show(rows, ["model", "realism", "originality", "temperature", "KL", "Jensen-Shannon"])
    agreement([row for row in rows if row[0] != "`teacher`"])


def agreement(rows):
    _, scores, *_, kl, jensen_shannon = zip(*rows, strict=True)
    for name, values in (("KL", kl), ("Jensen-Shannon", jensen_shannon)):
        print(f"Spearman with {name}, sign reversed: {-spearmanr(scores, values).statistic:.3f}")


def held_out():
    rows = []
    for name in CORPORA:
        texts = real_texts(name)
        cases = [(texts, 150), (texts, min(1000, len(texts) * 3 // 5)), (texts[:300], 150)]
        splits = (
            [marked(measured(*parted(part, count, seed))) for seed in range(3)]
            for part, count in cases
        )
        rows.append([name, len(texts), *map(", ".join, splits)])
    show(rows, ["corpus", "texts", "150 samples", "1,000 samples", "150 against 150"])


def news():
    splits = [parted(real_texts("news"), 150, seed) for seed in range(3)]
    rows = [["real news", *(marked(measured(*split)) for split in splits)]]
    for name in ("gpt-neox-20b", "gpt-4", "gpt-3.5-turbo"):
        samples = evidence(f"news-llm/systems/{name}.txt")[:150]
        rows.append([name, *(marked(measured(samples, real)) for _, real in splits)])
    show(rows, ["samples", "split 1", "split 2", "split 3"])


def corruption():
    captions, rest = parted(real_texts("captions"), 2000, 0)
    sets = [("coco", rest, captions), ("scenes", load_corpus("scenes"), fresh_scenes(4000))]
    rows = [
        [name, corrupt.__name__.replace("_", " "), *corruption_curve(corpus, real, corrupt)]
        for name, corpus, real in sets
        for corrupt in CORRUPTIONS
    ]
    show(rows, ["dataset", "corruption", *(f"{share:.0%}" for share in SHARES)])


def truth():
    models = [("ngram", {"order": order}) for order in (1, 2, 3, 4, 5)]
    models += [("lstm", {"max_epochs": epochs}) for epochs in (1, 2, 4, 8, 18)]
    models += [("lstm", {"hidden_size": size, "max_epochs": 6}) for size in (4, 8, 16, 32)]
    models += [("overfitted", {"max_epochs": epochs}) for epochs in (10, 20, 30)]
    rows = sorted(against_truth(load_corpus("scenes"), models, 4000), key=lambda row: -row[1])
    show(rows, ["model", "realism", "KL", "Jensen-Shannon"])
    agreement(rows)


def controls():
    coco, scenes = load_corpus("coco"), load_corpus("scenes")
    corpora = {"coco": coco, "scenes": scenes}
    lstms = [coco_lstm(), samples_of("lstm", scenes, len(scenes.training_file))]
    rows = [
        ["`lstm`", *(marked(measured(*pair)) for pair in zip(lstms, (coco, scenes), strict=True))]
    ]
    for name in ["ngram", *(spec.name for spec in discover().groups["controls"])]:
        found = (measured(samples_of(name, c, len(c.training_file)), c) for c in corpora.values())
        rows.append([f"`{name}`", *map(marked, found)])
    show(rows, ["row", *corpora])


def cheats():
    corpus = load_corpus("coco")
    everything = coco_lstm()
    lstm, shares = everything[:2000], (0.02, 0.05, 0.2, 0.5)
    rows = [
        [split, use, *(marked(measured(mixed(lstm, real, use, s), corpus)) for s in shares)]
        for split in ("train", "valid", "test")
        for real in [getattr(corpus, split).sentences]
        for use in USES
    ]
    show(rows, ["split", "use", *(f"{share:.0%}" for share in shares)])
    others = {
        "as they are": lstm,
        "with nonsense for rare words": garbled(lstm, corpus),
        "with a fifth of them twice": lstm[:1600] + lstm[:400],
        "each twice": lstm[:1000] * 2,
    }
    show(
        [[name, marked(measured(s, corpus))] for name, s in others.items()], ["samples", "realism"]
    )


def counts():
    corpus, rows = load_corpus("coco"), []
    lstm = coco_lstm()
    for count in (20, 50, 150, 500):
        found = [measured(lstm[i * count : (i + 1) * count], corpus) for i in range(20)]
        scores = [each.scores["realism"] for each in found]
        lows, highs = np.transpose([each.intervals["realism"] for each in found])
        held = np.sum((lows <= np.mean(scores)) & (np.mean(scores) <= highs))
        rows.append([count, np.mean(scores), np.std(scores, ddof=1), np.mean(highs - lows), held])
    show(rows, ["samples", "mean", "standard deviation", "interval's width", "hold the mean"])
    print(f"All {len(lstm):,}: {realism(lstm, corpus):.3f}")


def usefulness():
    rows = []
    for name in ("clinc", "atis"):
        folder = evidence_file(f"intents-{name}/train.csv").parent
        train, test, chatgpt, crowd = (
            list(pd.read_csv(folder / f"{file}.csv", dtype=str).itertuples(index=False, name=None))
            for file in ("train", "test", "systems/chatgpt", "systems/crowd")
        )
        # All the sources have 2,000 rows, and the real ones are in no split.
        (new, rest), classes = parted(train, 2000, 0), {label for _, label in train}
        texts, labels = zip(*new, strict=True)
        sources = {
            "ChatGPT": [row for row in chatgpt if row[1] in classes],
            "Crowd workers": crowd,
            "Held-out real text": new,
            "The same, with shuffled labels": zip(texts, parted(labels, 2000, 1)[0], strict=True),
            "A copy of the training file": rest,
        }
        for source, found in sources.items():
            real = train if source in ("ChatGPT", "Crowd workers") else rest
            dataset = Texts(
                train=[Labelled(*row) for row in real], test=[Labelled(*row) for row in test]
            )
            result = Scorer(dataset=dataset, metrics="usefulness,realism")(
                parted(list(found), 2000, 2)[0]
            )
            low, high = result.intervals["usefulness"]
            value = f"{result.scores['usefulness']:.2f} ({low:.2f} to {high:.2f})" + " †" * bool(
                result.flags
            )
            others = (result.scores[score] for score in ("macro-f1", "label-accuracy", "realism"))
            rows.append([name.upper(), source, value, *others])
    show(rows, ["corpus", "source", "usefulness", "macro-f1", "label-accuracy", "realism"])


def continuation():
    folder = evidence_file("web-decoding/prompts.txt").parent
    prompts, real = read_lines(folder / "prompts.txt")[:500], read_lines(folder / "real.txt")
    published = pd.read_csv(folder / "ratings.csv", index_col=0).iloc[:, 0].sort_values()[::-1]
    sources = {
        name: read_lines(folder / f"systems/{name}.txt", keep_trailing=True)
        for name in published.index
    }
    sources |= {
        "Real continuations": real[:500],
        "The same, moved by one prompt": real[1:501],
        "The prompt, repeated": [f"So {prompt} {prompt} {prompt}" for prompt in prompts],
        "A real continuation's first ten words, in a loop": [
            " ".join(text.split()[:10] * 15) for text in real[:500]
        ],
    }
    scorer = Scorer(references=real[500:], prompts=prompts, metrics="realism,coherence,rep")
    names, found = ["realism", "coherence", "coherence/shuffled", "rep-4"], {}
    for source, texts in sources.items():
        result = scorer(texts)
        found[source] = [
            *map(result.scores.get, names),
            published.get(source),
            ", ".join(result.flags),
        ]
    show([[source, *row] for source, row in found.items()], ["source", *names, "MAUVE", "flags"])
    for place, name in enumerate(names):
        values = [found[source][place] for source in published.index]
        print(f"Spearman of {name} with MAUVE: {spearmanr(values, published).statistic:.2f}")


if __name__ == "__main__":
    proofs = [held_out, news, corruption, truth, overfitting, controls, cheats, counts]
    proofs += [usefulness, continuation]
    {proof.__name__.replace("_", "-"): proof for proof in proofs}[sys.argv[1]](*sys.argv[2:])
