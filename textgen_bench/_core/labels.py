"""Which classes a model is asked for."""

from collections import Counter
from collections.abc import Sequence

from textgen_bench._core.metric import fixed_order


def in_real_shares(labels: Sequence[str], count: int) -> list[str]:
    """`count` labels in a fixed shuffle: each class once, and the rest in the shares of `labels`.

    >>> import textgen_bench as tgb
    >>> sorted(tgb.in_real_shares(["spam"] * 99 + ["ham"], 3))
    ['ham', 'spam', 'spam']
    """
    classes = Counter(labels)
    once = [label for label, _ in classes.most_common(count)]
    rest, more = sorted((classes - Counter(once)).elements()) or once, count - len(once)
    chosen = [*once, *(rest[(2 * i + 1) * len(rest) // (2 * more)] for i in range(more))]
    return [chosen[place] for place in fixed_order(count)]
