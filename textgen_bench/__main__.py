import sys

from textgen_bench.cli import main

sys.exit(main())
