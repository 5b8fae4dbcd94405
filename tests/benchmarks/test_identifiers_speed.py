import time

import pytest

from textgen_bench.text._identifiers import Identifiers


@pytest.mark.parametrize("piece", ["1", "1 ", "a", "a.", "a@", "A ", "Ab", "A1-", "王", "1 A", "-"])
def test_no_long_run_takes_quadratic_time(piece):
    def seconds(count):
        start = time.process_time()
        Identifiers([piece * count], doubtful=True).find([piece * count])
        return time.process_time() - start

    assert seconds(4000) < 8 * seconds(1000) + 0.05
