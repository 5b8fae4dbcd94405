"""BLEU and Self-BLEU of orders 2 to 5 with fast-bleu. As a script, from files through NLTK."""

import sys
from pathlib import Path

from fast_bleu import BLEU, SelfBLEU

WEIGHTS = {order: (1 / order,) * order for order in range(2, 6)}


def scores(samples, references):
    return BLEU(references, WEIGHTS).get_score(samples), SelfBLEU(samples, WEIGHTS).get_score()


if __name__ == "__main__":
    from nltk.tokenize import NLTKWordTokenizer

    tokenize = NLTKWordTokenizer().tokenize
    texts = (Path(name).read_text("utf-8").lower().splitlines() for name in sys.argv[1:])
    scores(*([tokenize(line) for line in lines] for lines in texts))
