"""The time and memory of a command, with Python's start and all its workers."""

import json
import subprocess
import sys

# Linux counts a parent's memory towards the peak of its child, so a small process stands between.
_MEASURE = (
    "import resource, subprocess, sys; "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
    "print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])"
)


def time_command(benchmark, *arguments, rounds=1, environment=None):
    """Time `tgbench`, and add its CPU time and the peak memory of its largest process."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "textgen_bench"]

    def call():
        # From another folder, or a checkout would hide the release.
        words = [*command, *map(str, arguments)]
        return json.loads(subprocess.check_output(words, env=environment, cwd=sys.prefix))

    seconds, megabytes = benchmark.pedantic(call, rounds=rounds)
    benchmark.extra_info.update(cpu_seconds=round(seconds, 2), megabytes=round(megabytes))
    return benchmark.extra_info
