import subprocess
import sys
from pathlib import Path

import pytest

TGBENCH = Path(sys.executable).with_name("tgbench")
COMMANDS = {
    "tgbench --help": [TGBENCH, "--help"],
    "tgbench list": [TGBENCH, "list"],
    "import torch": [sys.executable, "-c", "import torch"],
}


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize("name", COMMANDS)
def test_start(benchmark, name):
    options = {"check": True, "capture_output": True}
    benchmark.pedantic(subprocess.run, [COMMANDS[name]], options, rounds=10, warmup_rounds=1)
