"""A study with a known truth: python tests/metrics/teacher.py CSV FOLDER.

A teacher learns the column `text` and writes a corpus. Students learn that, for too few epochs
and for too many, and are sampled at several temperatures. `proofs.py overfitting` reads the folder.
"""

import csv
import sys
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from textgen_bench import read_lines, tokenise

WORDS, LONGEST, SAMPLES, BATCH = 1000, 30, 3000, 32
SPLITS = {"train": 4500, "valid": 500, "test": 1500}
TEMPERATURES = (0.96, 1.0, 1.04, 1.08, 1.12)
# The width, the dropout, and the epochs after which it is sampled.
STUDENTS = {
    "wide": (192, 0, (1, 2, 4, 6, 9, 13, 18)),
    "narrow": (48, 0, (4, 10, 30)),
    "regularised": (128, 0.35, (6, 16)),
}


class Lstm(nn.Module):
    """Word 0 marks both ends of a sentence."""

    def __init__(self, width, dropout):
        super().__init__()
        self.embed, self.drop = nn.Embedding(WORDS + 1, width // 2), nn.Dropout(dropout)
        self.lstm, self.head = nn.LSTM(width // 2, width), nn.Linear(width, WORDS + 1)

    def log_chances(self, texts, temperature=1.0):
        """Of each text. One that reaches `LONGEST` words ends there for certain."""
        words = pad_sequence([torch.tensor([0, *text, 0]) for text in texts], padding_value=-1)
        states, _ = self.lstm(self.drop(self.embed(words[:-1].clamp(min=0))))
        paid = words[1:] >= 0
        paid[LONGEST:] = False
        logits = self.head(self.drop(states[paid])) / temperature
        losses = nn.functional.cross_entropy(logits, words[1:][paid], reduction="none")
        return -torch.zeros(paid.shape).masked_scatter(paid, losses).sum(0)

    def epochs(self, texts, count):
        optimiser = torch.optim.Adam(self.parameters(), 0.004)
        for epoch in range(1, count + 1):
            self.train()
            # Batches of one length waste no time on padding.
            mixed = sorted((texts[i] for i in torch.randperm(len(texts))), key=len)
            for start in torch.randperm(len(mixed) // BATCH) * BATCH:
                optimiser.zero_grad()
                (-self.log_chances(mixed[start : start + BATCH]).mean()).backward()
                nn.utils.clip_grad_norm_(self.parameters(), 5)
                optimiser.step()
            self.eval()
            yield epoch

    @torch.no_grad()
    def sample(self, count, temperature=1.0):
        written, alive = torch.zeros(count, LONGEST + 1, dtype=torch.long), torch.arange(count)
        words, state = written[:, 0], None
        for place in range(LONGEST):
            output, state = self.lstm(self.embed(words)[None], state)
            totals = (self.head(output[0]) / temperature).softmax(1).cumsum(1)
            words = torch.searchsorted(totals, torch.rand(len(totals), 1) * totals[:, -1:])[:, 0]
            written[alive, place] = words
            if not (going := words > 0).any():
                break
            words, alive, state = words[going], alive[going], [s[:, going] for s in state]
        return [row[: row.index(0)] for row in written.tolist() if row[0]]

    @torch.no_grad()
    def read(self, texts, temperature=1.0):
        texts = sorted(texts, key=len)
        batches = (texts[start : start + 250] for start in range(0, len(texts), 250))
        return torch.cat([self.log_chances(batch, temperature) for batch in batches]).numpy()


def main(source, folder):
    torch.manual_seed(0)
    texts = [tokenise(line, "words") for line in read_lines(source, "text")]
    words = ["", *dict(Counter(chain.from_iterable(texts)).most_common(WORDS))]
    ids = {word: place for place, word in enumerate(words)}
    known = [[ids[w] for w in t] for t in texts if len(t) < LONGEST and ids.keys() >= set(t)]

    def write(name, texts):
        (path := folder / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(" ".join(words[i] for i in t) + "\n" for t in texts), "utf-8")

    teacher = Lstm(160, 0.1)
    list(teacher.epochs(known, 6))
    corpus = {name: teacher.sample(count) for name, count in SPLITS.items()}
    for name, split in corpus.items():
        write(f"corpus/{name}", split)
    write("systems/teacher", teacher.sample(SAMPLES))
    rows, true = [["teacher", 1.0, 0, 0]], teacher.read(corpus["test"])
    for kind, (width, dropout, stops) in STUDENTS.items():
        student = Lstm(width, dropout)
        for epoch in filter(stops.__contains__, student.epochs(corpus["train"], stops[-1])):
            for heat in TEMPERATURES:
                samples = student.sample(SAMPLES, heat)
                write(f"systems/{kind}-{epoch}@{heat}", samples)
                judged = samples[: SPLITS["test"]]
                gaps = true - student.read(corpus["test"], heat)
                own_gaps = student.read(judged, heat) - teacher.read(judged)
                halves = [np.logaddexp(0, -each).mean() for each in (gaps, own_gaps)]
                divergences = gaps.mean(), np.log(2) - np.mean(halves)
                rows.append([f"{kind}-{epoch}@{heat}", heat, *np.round(divergences, 4)])
    with open(folder / "truth.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["system", "temperature", "kl", "jensen_shannon"], *rows])


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
