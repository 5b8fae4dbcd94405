"""Counts of words and n-grams: variety, repetition, copying, and likeness to real text."""

from functools import partial
from math import inf

from tgbench_metrics.describing import PERPLEXITY, POSITIVE, Score, by_order, metric

ORDERS = range(1, 5)
_JACCARD = "How far samples and real text use {n}-grams and shorter ones equally often"
_NOVELTY = "The share of the samples' {n}-grams that no training sentence has"
_NEAR = "The share of samples within one word edit in four of a training sentence"
_LENGTHS = "How far the samples' lengths lie from real ones, in tokens"
_TRIGRAM = "{} perplexity under a trigram model of {}"
_EMBSIM = "Whether words keep the same company as in real text; 0 is ideal"
_REP = "The share of a sample's {n}-grams that repeat an earlier one of its own. Loops raise it."
_GZIP = "The size of the joined samples over their gzipped size. Stock phrases and loops raise it."
_of_variety = partial(metric, needs_real=False, depends_on_count=True)

SPECS = [
    metric(
        "ms-jaccard",
        "ngrams.scores:MsJaccard",
        "Overlap with the n-gram frequencies of held-out text",
        by_order("ms-jaccard-{n}", ORDERS, Score("higher", _JACCARD)),
        depends_on_count=True,
    ),
    _of_variety(
        "distinct",
        "ngrams.scores:Distinct",
        "The share of n-grams that are distinct",
        by_order("distinct-{n}", ORDERS, Score("real", "The share of {n}-grams that are distinct")),
    ),
    _of_variety(
        "entropy",
        "ngrams.scores:Entropy",
        "The entropy of the samples' words",
        {"entropy": Score("real", "The entropy of the samples' words, in nats", POSITIVE)},
    ),
    metric(
        "copy-rate",
        "ngrams.copying:CopyRate",
        "The share of samples that repeat a training sentence, or nearly",
        {
            "copy-rate": Score("lower", "The share of samples that equal a training sentence"),
            "near-copy-rate": Score("lower", _NEAR),
        },
    ),
    metric(
        "novelty",
        "ngrams.scores:Novelty",
        "The share of n-grams that training text lacks",
        by_order("novelty-{n}", ORDERS, Score("real", _NOVELTY)),
    ),
    metric(
        "length-divergence",
        "ngrams.scores:LengthDivergence",
        _LENGTHS,
        {"length-divergence": Score("lower", _LENGTHS, POSITIVE)},
    ),
    metric(
        "lm-ppl",
        "ngrams.trigram:ForwardAndReversePerplexity",
        "A trigram model of real text reads the samples, and the reverse",
        {
            "forward-ppl": Score("lower", _TRIGRAM.format("The samples'", "real text"), PERPLEXITY),
            "reverse-ppl": Score(
                "lower", _TRIGRAM.format("Real text's", "the samples"), PERPLEXITY
            ),
        },
        depends_on_count=True,
    ),
    _of_variety(
        "unique-ngrams",
        "ngrams.scores:UniqueNgrams",
        "Distinct n-grams for each sample",
        by_order(
            "unique-{n}", ORDERS, Score("real", "Distinct {n}-grams for each sample", POSITIVE)
        ),
        default=False,
    ),
    metric(
        "embsim",
        "ngrams.embsim:EmbSim",
        _EMBSIM,
        {"embsim": Score("higher", _EMBSIM, (-inf, 0))},
        default=False,
        tolerance=1e-4,  # Training carries a last bit's difference along.
        depends_on_count=True,
    ),
    metric(
        "rep",
        "ngrams.scores:Rep",
        "The share of a sample's n-grams that repeat within it",
        by_order("rep-{n}", ORDERS[1:], Score("lower", _REP)),
        needs_real=False,
    ),
    _of_variety(
        "compression-ratio",
        "ngrams.scores:CompressionRatio",
        "How many times smaller gzip makes the samples",
        {"compression-ratio": Score("lower", _GZIP, POSITIVE)},
        reads_text=True,
        tolerance=0.1,  # Builds of zlib compress a little differently.
    ),
]
