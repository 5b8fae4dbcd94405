"""The audit of scores against cheats."""

import pytest

from support import TOYS

SCENES = "scenes[size=300]"


@pytest.mark.slow
def test_an_audit_shows_which_score_each_control_fools(tgbench):
    flags = [
        "audit",
        "--dataset",
        SCENES,
        "--baseline",
        "ngram",
        "--metrics",
        "backward-bleu,bleu,length-divergence",
    ]
    fooled = tgbench(*flags, "--json").json["fooled"]
    assert "copy" in fooled["backward-bleu-4"]
    assert {"copy", "one-sentence", "repertoire"}.isdisjoint(fooled["bleu-4/train"])
    assert "shuffled" in set(fooled["length-divergence"]) - set(fooled["bleu-4/train"])
    assert "cut-off" not in fooled["length-divergence"]
    assert "1.000*" in tgbench(*flags).out
    assert tgbench("audit", "--metrics", "kl").refused("controls only sample")
    assert tgbench("audit", "--baseline", "toys", "--plugin", TOYS).refused("one honest model")
