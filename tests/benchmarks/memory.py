import subprocess
import sys

# Linux counts a parent's memory towards the peak of its child, so a small process stands between.
_MEASURE = (
    "import resource, subprocess, sys; "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def peak_megabytes(command):
    """Run `command`, and return the peak memory of its largest process."""
    return int(subprocess.check_output([sys.executable, "-c", _MEASURE, *command])) / 1024
