import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate import bleu_score

from support import build, sentences
from textgen_bench import Evaluation, Response, read_lines, tokenise
from tgbench_datasets.files import SQUAD_TEST
from tgbench_metrics.responses.corpus_bleu import corpus_bleu

SENTENCE = st.lists(st.sampled_from("abc"), max_size=7).map(tuple)


def scores(metric, responses):
    return build("metrics", metric).measure(Evaluation(responses=responses)).scores


def response(source, target, likeliest, *draws):
    source, target, likeliest, *draws = sentences(source, target, likeliest, *draws)
    return Response(source=source, target=target, likeliest=likeliest, draws=draws or [likeliest])


@given(
    st.lists(
        st.tuples(SENTENCE, st.lists(SENTENCE.filter(len), min_size=1, max_size=3)),
        min_size=1,
        max_size=5,
    )
)
def test_corpus_bleu_equals_nltk(pairs):
    outputs, targets = zip(*pairs, strict=True)
    expected = bleu_score.corpus_bleu(
        targets,
        outputs,
        [(1 / order,) * order for order in range(1, 5)],
        bleu_score.SmoothingFunction().method1,
    )
    assert corpus_bleu(outputs, targets, 4) == pytest.approx(expected, abs=1e-12)


def test_shuffling_tells_a_model_that_reads_its_source_from_one_that_does_not():
    pairs = [("x", "a b"), ("x", "a b"), ("y", "c d"), ("z", "e f")]
    reads = scores("corpus-bleu", [response(s, t, t, "q q") for s, t in pairs])
    assert [reads[f"corpus-bleu-2/{how}"] for how in ("map", "sampling", "shuffled")] == [1, 0, 0]
    ignores = scores("corpus-bleu", [response(s, t, "a b") for s, t in pairs])
    assert ignores["corpus-bleu-2/shuffled"] == ignores["corpus-bleu-2/map"] == pytest.approx(0.5)


def test_the_interval_of_half_right_answers_is_the_binomial_one():
    responses = [response(f"s{n}", "a b", "a b" if n % 2 else "c d") for n in range(400)]
    measured = build("metrics", "corpus-bleu").measure(Evaluation(responses=responses))
    reach = 1.96 * math.sqrt(0.25 / 400)
    interval = measured.intervals["corpus-bleu-2/map"]
    assert interval == pytest.approx((0.5 - reach, 0.5 + reach), abs=0.006)
    assert len(measured.resamples["corpus-bleu-2/map"]) == 1000


def test_one_source_cannot_be_shuffled():
    assert "corpus-bleu-2/shuffled" not in scores("corpus-bleu", [response("x", "a", "a")])


def test_diversity_is_taken_for_each_source_and_no_bigram_spans_two_draws():
    responses = [response("x", "t", "m", "a b", "a b"), response("y", "t", "m", "a b", "c d")]
    assert scores("response-diversity", responses) == pytest.approx(
        {
            "entropy/source": (math.log(2) + math.log(4)) / 2,
            "distinct-1/source": (2 / 4 + 4 / 4) / 2,
            "distinct-2/source": (1 / 2 + 2 / 2) / 2,
        }
    )


def test_empty_replies_score_nothing():
    responses = [response(source, "a b", "", "", "") for source in "xy"]
    assert set(
        (scores("corpus-bleu", responses) | scores("response-diversity", responses)).values()
    ) == {0}


@pytest.mark.usefixtures("real_data")
def test_echo_on_the_squad_test_file():
    sources, targets = (
        list(map(tokenise, read_lines(SQUAD_TEST.fetch(), name))) for name in ("answer", "question")
    )
    echoes = list(map(tokenise, build("models", "echo").respond(sources, None)))
    first, *_, fourth = corpus_bleu(echoes, [[target] for target in targets], 4)
    assert (first, fourth) == pytest.approx((0.229, 0.069), abs=0.001)
