import sys

import pytest

from benchmarks.memory import peak_megabytes


@pytest.mark.benchmark(group="whole grids on COCO")
@pytest.mark.parametrize("preset", ["quick", "cpu"])
@pytest.mark.parametrize(("group", "rows"), [("vaes", 7), ("all", 20)])
def test_grid(benchmark, real_data, tmp_path, capsys, preset, group, rows):
    flags = f"run --models {group} --datasets coco --jobs 2 --device cpu --preset {preset}".split()
    command = [sys.executable, "-m", "textgen_bench", *flags, "--out", tmp_path]
    megabytes = benchmark.pedantic(peak_megabytes, [command], rounds=1)
    benchmark.extra_info["peak_megabytes"] = megabytes
    with capsys.disabled():
        print(f" peak memory of one process at {preset}: {megabytes:.0f} MB")
    assert len(list(tmp_path.glob("results/*/generation-*/**/record.json"))) == rows
