"""`score` and `diagnose` with their defaults, as the texts grow in number and in length."""

import pytest

from benchmarks.whole_process import time_command


@pytest.mark.benchmark(group="score with a dataset, whole process")
class TestScore:
    def test_ten_thousand_captions(self, benchmark, texygen_samples):
        time_command(benchmark, "score", texygen_samples / "mle.txt", "--dataset", "coco", rounds=3)

    @pytest.mark.parametrize("template", [0, 200], ids=["plain", "templated"])
    @pytest.mark.parametrize("count", [1000, 10_000])
    def test_documents_of_300_words(self, benchmark, news, count, template):
        samples, real = (news(role, count, 300, template) for role in ("samples", "real"))
        assert time_command(benchmark, "score", samples, "--dataset", real)["megabytes"] < 2000


@pytest.mark.benchmark(group="a million samples against 100,000")
@pytest.mark.parametrize("command", ["score", "diagnose"])
def test_a_million_samples(benchmark, news, command):
    files = news("samples", 1_000_000), "--dataset", news("real", 100_000)
    assert time_command(benchmark, command, *files)["megabytes"] < 4000
