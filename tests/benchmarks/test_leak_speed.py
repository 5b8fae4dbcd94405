"""Ten times the texts on both sides should take about ten times as long."""

import random
import time
from itertools import pairwise

import pytest

import textgen_bench as tgb
from benchmarks.whole_process import time_command
from support import write
from textgen_bench._diagnosis.passages import find_passages
from textgen_bench.text import NearestTexts

WORDS = [f"w{number}" for number in range(30_000)]
BOILERPLATE = " this message is meant for the person named above and for nobody else"


def sides(count, footer):
    """Texts of 20 words with Zipf's frequencies. One sample in a hundred ends with a record."""
    rng, weights = random.Random(0), [1 / rank for rank in range(1, len(WORDS) + 1)]
    words = rng.choices(WORDS, weights, k=40 * count)
    texts = [" ".join(words[start : start + 20]) + footer for start in range(0, len(words), 20)]
    samples, records = texts[:count], texts[count:]
    samples[::100] = map(" ".join, zip(samples[::100], records[::100], strict=True))
    return samples, records


@pytest.mark.benchmark(group="leaks")
@pytest.mark.parametrize("footer", ["", BOILERPLATE], ids=["plain", "boilerplate"])
@pytest.mark.parametrize("count", [10_000, 100_000])
def test_finding_leaks(benchmark, count, footer):
    tokens = [[tgb.tokenise(text, "words") for text in side] for side in sides(count, footer)]
    found = benchmark.pedantic(find_passages, tokens, rounds=1)
    assert len(found.passages) == (count if footer else count // 100)
    assert all(found.worst(sample).record == sample for sample in range(0, count, 100))


@pytest.mark.benchmark(group="near copies", timer=time.process_time)
def test_near_copies_beside_minhash(benchmark):
    """MinHash on pairs of words. A near copy keeps half of them, which is a Jaccard of a third."""
    datasketch = pytest.importorskip("datasketch")
    samples, records = ([tuple(text.split()) for text in side] for side in sides(100_000, ""))
    samples[::50] = [
        ("new", *text[1:7], "new", *text[8:14], "new", *text[15:]) for text in records[::50]
    ]
    start = time.process_time()
    index = datasketch.MinHashLSH(threshold=1 / 3)

    def hashes(texts):
        pairs = ([" ".join(pair).encode() for pair in pairwise(text)] for text in texts)
        return datasketch.MinHash.generator(pairs)

    for place, each in enumerate(hashes(records)):
        index.insert(place, each)
    theirs = [place in index.query(each) for place, each in enumerate(hashes(samples))]
    benchmark.extra_info.update(minhash=time.process_time() - start, recall=sum(theirs) / 2000)
    found = benchmark.pedantic(lambda: NearestTexts(records).find(samples), rounds=1)
    assert found.places[::50].tolist() == list(range(0, 100_000, 50))


@pytest.mark.benchmark(group="diagnose, 100,000 against 100,000")
def test_the_whole_command(benchmark, tmp_path):
    samples, records = (write(tmp_path / f"{i}.txt", s) for i, s in enumerate(sides(100_000, "")))
    time_command(benchmark, "diagnose", samples, "--references", records)
