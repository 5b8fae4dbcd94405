"""Any amount of text that is like some real text, and copies no more than a phrase of it."""

import random


def chain_texts(sentences, count, words, seed):
    """Each is written by a bigram chain."""
    rng, running = random.Random(seed), [word for sentence in sentences for word in sentence]
    followers = {}
    for word, following in zip(running, [*running[1:], running[0]], strict=True):
        followers.setdefault(word, []).append(following)
    for _ in range(count):
        text = [rng.choice(running)]
        while len(text) < words:
            text.append(rng.choice(followers[text[-1]]))
        yield " ".join(text)
