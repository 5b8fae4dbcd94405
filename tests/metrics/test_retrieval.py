import re
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen_bench as tgb
from support import MemoryTraining, build, load_corpus, sentences
from tgbench_datasets.files import CRANFIELD_QUERIES
from tgbench_metrics.applications.retrieval import per_query


@pytest.fixture(scope="module")
def ir_measures():
    return pytest.importorskip("ir_measures", reason="needs the peers extra")


def scores_of(name, corpus, seed=0, **options):
    model = build("models", name, "cpu", **options)
    model.fit(corpus, MemoryTraining(seed))
    return build("metrics", "retrieval").measure(tgb.Evaluation(corpus=corpus, model=model)).scores


def test_a_relevant_document_that_is_not_retrieved_counts():
    found = per_query({"q": {"d1": 1, "d2": 1}}, {"q": {"d1": 2, "d3": 1}})
    assert found == {
        "mrr": [1],
        "accuracy@1": [1],
        "map": [0.5],
        "ndcg@10": [pytest.approx(0.6131, abs=1e-4)],
    }


@given(
    st.dictionaries(st.sampled_from("abcdefghijklmnop"), st.integers(-1, 4)).filter(
        lambda judged: max(judged.values(), default=0) > 0
    ),
    st.lists(st.sampled_from("abcdefghijklmnop"), min_size=1, unique=True),
)
def test_the_measures_equal_trec_evals(ir_measures, judged, ranking):
    run = {"q": {document: float(-rank) for rank, document in enumerate(ranking)}}
    measures = [ir_measures.RR, ir_measures.P @ 1, ir_measures.AP, ir_measures.nDCG @ 10]
    theirs = ir_measures.pytrec_eval.calc_aggregate(measures, {"q": judged}, run)
    ours = [value for (value,) in per_query({"q": judged}, run).values()]
    assert ours == pytest.approx([theirs[measure] for measure in measures])


def test_bm25_follows_its_formula():
    documents = tgb.Split(sentences("red red fox", "a blue-grey whale", ""))
    found = build("models", "bm25").relevance(tgb.Split(sentences("red grey yak", "?")), documents)
    rarity = np.log(1 + 2.5 / 1.5)
    red, grey = (tf / (tf + 1.2 * (0.25 + 0.75 * size / (7 / 3))) for tf, size in ((2, 3), (1, 4)))
    np.testing.assert_allclose(found, [[rarity * red, rarity * grey, 0], [0, 0, 0]], rtol=1e-6)


class TwoLatents:
    def encode(self, split):
        means = np.array([[float(word) for word in sentence] for sentence in split.sentences])
        return tgb.Posterior(means, 0 * means, {"content": slice(2), "grammar": slice(2, 3)})


def test_a_latent_model_ranks_by_the_cosine_of_its_content():
    documents = tgb.Split(sentences("9 9 50", "1 0 -50", "0 0 0", "-1 0 50"))
    assert tgb.rank_documents(TwoLatents(), tgb.Split(sentences("2 0 50")), documents) == [
        [1, 0, 2, 3]
    ]


def test_ties_keep_the_collections_order():
    documents = tgb.Split(sentences(*["same"] * 50))
    (ranking,) = tgb.rank_documents(build("models", "bm25"), tgb.Split([("other",)]), documents)
    assert ranking == list(range(50))


@pytest.mark.usefixtures("real_data")
class TestCranfield:
    def test_bm25_and_chance_match_independent_measurements(self):
        corpus = load_corpus("cranfield")
        scores = scores_of("bm25", corpus)
        assert (scores["mrr"], scores["accuracy@1"]) == pytest.approx((0.477, 0.324), abs=0.001)
        assert scores["mrr"] == pytest.approx(
            (2 * scores["mrr/held-out"] + scores["mrr/tuning"]) / 3
        )
        abstracts = load_corpus("cranfield", documents="abstracts")
        assert scores_of("bm25", abstracts)["mrr"] == pytest.approx(0.498, abs=0.001)
        chance = fmean(scores_of("random", corpus, seed)["mrr"] for seed in range(3))
        assert chance == pytest.approx(0.026, abs=0.01)

    @pytest.mark.parametrize("pairing", ["with the document of its id", "by id in cranqrel"])
    def test_using_the_queries_own_ids_gives_about_chance(self, pairing):
        corpus = load_corpus("cranfield")
        ids = re.findall(r"\.I 0*(\d+)", CRANFIELD_QUERIES.fetch().read_text())
        assert (ids[:3], ids[-1]) == (["1", "2", "4"], "365")
        right = corpus.collection.judgments
        wrong = {
            query: right.get(id, {}) if "cranqrel" in pairing else {id: 1}
            for query, id in zip(right, ids, strict=True)
        }
        mispaired = replace(corpus, collection=replace(corpus.collection, judgments=wrong))
        assert scores_of("bm25", mispaired)["mrr"] < (0.06 if "cranqrel" in pairing else 0.01)

    def test_abstracts_are_whole_despite_stray_marks(self):
        collection = load_corpus("cranfield", documents="abstracts").collection
        abstracts = collection.documents
        assert [id for id, text in abstracts.items() if not text] == ["471", "995"]
        assert "prandtl number of unity in low-speed flow" in abstracts["240"]
        assert "limit characteristics" in abstracts["576"]
        assert abstracts["578"].startswith(collection.titles["578"][:30])
        assert not any(re.search(r"(^| )\.[ABTW]\b", text) for text in abstracts.values())
        assert abstracts["1"].count(collection.titles["1"]) == 1

    @pytest.mark.slow
    def test_a_run_gives_two_boards_a_trec_file_and_a_search(self, ir_measures, tgbench, tmp_path):
        flags = "--models bm25,ngram --datasets cranfield --metrics mrr,bleu --format json".split()
        *generation, row = tgbench("run", *flags).json
        assert [each["task"] for each in (*generation, row)] == ["generation"] * 2 + ["retrieval"]
        (run,) = tmp_path.glob("runs/results/*/retrieval-*/bm25/seed-0/run.trec")
        qrels = ir_measures.read_trec_qrels(str(run.with_name("qrels.trec")))
        average = ir_measures.AP.calc_aggregate(qrels, ir_measures.read_trec_run(str(run)))
        assert average == pytest.approx(row["scores"]["map"])

        run.unlink()
        assert tgbench("run", *flags, "--protocol", "thesis").json[-1]["scores"] == row["scores"]
        assert run.exists()
        assert len(list(tmp_path.glob("runs/results/*/retrieval-*"))) == 1
        assert not list(tgb.publish("runs", "boards").parent.rglob("*.trec"))

        found = tgbench("search", "bm25/cranfield", "wing in a slipstream zzyzx", "-n", 3)
        assert len(found.out.splitlines()) == 2 + 3
        assert "slipstream" in found.out.splitlines()[2]
        assert found.err.splitlines()[-1].endswith("has never seen: zzyzx")

    def test_a_board_of_abstracts_verifies(self, tgbench):
        flags = "--models random --datasets cranfield[documents=abstracts] --temperatures 0.5,2"
        assert [
            row["model"] for row in tgbench("run", *flags.split(), "--format", "json").json
        ] == ["random"]
        assert tgbench("verify", "runs").status == 0

    @pytest.mark.slow
    def test_the_bag_of_words_vae_learns_to_retrieve(self):
        corpus = load_corpus("cranfield")
        untrained, trained = (
            scores_of("bow-vae", corpus, latent_size=32, epochs=10, learning_rate=rate)[
                "map/tuning"
            ]
            for rate in (1e-9, 0.01)
        )
        assert trained > 1.5 * untrained
