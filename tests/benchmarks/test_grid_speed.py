import pytest

from benchmarks.whole_process import time_command


@pytest.mark.benchmark(group="whole grids on COCO")
@pytest.mark.parametrize("preset", ["quick", "cpu"])
@pytest.mark.parametrize(("group", "rows"), [("vaes", 7), ("all", 21)])
def test_grid(benchmark, real_data, tmp_path, preset, group, rows):
    flags = f"run --models {group} --datasets coco --jobs 2 --device cpu --preset {preset}".split()
    time_command(benchmark, *flags, "--out", tmp_path)
    assert len(list(tmp_path.glob("results/*/generation-*/**/record.json"))) == rows
