from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import textgen_bench as tgb
from support import BLEU, TINY, MemoryTraining, scenes
from textgen_bench.testing import assert_conforms
from textgen_bench.toolkit import UNKNOWN, Characters, Subwords, vae
from tgbench_lm.lstm import LstmModel
from tgbench_vae.models import Vae
from tgbench_vae.options import VaeOptions

PAGE = (Path(__file__).parents[2] / "docs/toolkit.md").read_text("utf-8")
WORDS = Counter({"low": 5, "lower": 2, "newest": 6, "widest": 3, "猫": 2, "é": 1})
words = st.text(st.characters(exclude_categories=["Z", "C"]), min_size=1)


@pytest.mark.parametrize("kind", [Characters, Subwords])
@settings(derandomize=True, max_examples=30, deadline=None)
@given(sentence=st.lists(words | st.sampled_from([*WORDS]), max_size=4))
def test_any_sentence_is_spelled_and_comes_back(kind, sentence):
    vocabulary = kind(kind.learn(WORDS))
    ids = vocabulary.encode(tuple(sentence))
    assert UNKNOWN not in ids
    assert vocabulary.text(ids[1:]) == " ".join(sentence)


def test_a_common_character_has_one_id_and_a_rare_one_its_bytes():
    vocabulary = Characters(Characters.learn(WORDS))
    assert [len(vocabulary.encode((word,))) - 3 for word in "猫é犬"] == [1, 2, 3]


def test_the_first_merges_are_those_worked_by_hand():
    class Few(Subwords):
        merges = 4

    # "at" has 10 uses. Then come "at " with 7, "cat " with 5, and "ate" with 3.
    pieces = Few.pieces({"cat ": 5, "hat ": 2, "ate": 3})
    assert [piece for piece in pieces if len(piece) > 1] == ["at", "at ", "cat ", "ate"]


@pytest.mark.parametrize("kind", [Characters, Subwords])
def test_a_uniform_model_pays_for_each_id_and_writes_only_what_training_saw(kind):
    class Spelling(LstmModel):
        vocabulary_type = kind

    model = Spelling(tgb.toolkit.DecoderOptions(**TINY | {"shortlist": None}))
    model.start(scenes(), 0)
    torch.nn.utils.vector_to_parameters(torch.zeros(10**5), model.network.softmax.parameters())
    (nats,) = model.negative_log_likelihood(tgb.Split([("🙂", "§§")]))
    assert nats == pytest.approx((4 + 1 + 4 + 1 + 1) * np.log(len(model.vocabulary)))
    seen = set(" ".join(scenes().word_counts))
    assert set(" ".join(model.sample(20, 0, tgb.Decoding()))) <= seen
    assert model.spells_every_word and not isinstance(model, tgb.Completer)


def test_a_vae_can_spell():
    class Spelling(Vae):
        vocabulary_type, update_rule = Subwords, vae.JointUpdates

    model = Spelling(VaeOptions(**TINY))
    model.fit(scenes(), MemoryTraining())
    split = tgb.Split([("qzx",), ("qzxqzx",)])
    short, long = model.reconstruction_loss(split, model.encode(split).mean)
    assert long > short + 10


@pytest.mark.slow
def test_the_character_model_in_the_docs_passes_check_and_gets_bits_per_byte(tgbench, tmp_path):
    source, line = (block.partition("```")[0] for block in PAGE.split("```python\n")[1:3])
    (path := tmp_path / "gru.py").write_text(source.replace(line.splitlines(True)[0], line))
    assert_conforms("gru[max_epochs=1,width=16]", plugins=[path])
    flags = f"--models gru --metrics {BLEU},ppl --datasets scenes[size=200] --format json".split()
    _, row = tgbench("run", "--plugin", path, *flags).json
    assert 0.5 < row["scores"]["bits-per-byte/valid"] < 4
    assert "ppl/valid" not in row["scores"]
