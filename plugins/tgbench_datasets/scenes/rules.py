"""The grammar of `scenes`.

A sentence keeps to one topic. Its verb agrees with its subject in number, across any phrase between
them, and `a` or `an` agrees with the word after it.
"""

import re
from collections.abc import Iterable

from tgbench_datasets.scenes.grammar import Grammar
from tgbench_datasets.scenes.lexicon import IRREGULAR_PLURALS, TOPICS, Topic

Rules = dict[str, dict[str, float]]


def _zipf(expansions: Iterable[str]) -> dict[str, float]:
    return {expansion: 1 / rank for rank, expansion in enumerate(expansions, 2)}


def _with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return IRREGULAR_PLURALS.get(word) or word + ("es" if re.search("(s|x|ch|sh)$", word) else "s")


def _with_ing(verb: str) -> str:
    return {"chat": "chatt", "drag": "dragg"}.get(verb, verb.removesuffix("e")) + "ing"


def _with_article(word: str, tag: str) -> str:
    return f"{'an' if word[0] in 'aeiou' else 'a'}/DET {word}/{tag}"


def _noun_phrases(name: str, nouns: str, adjectives: str) -> Rules:
    """Rules for `name`_ONE and `name`_MANY."""
    return {
        f"{name}_NOUN": _zipf(f"{noun}/NOUN" for noun in nouns.split()),
        f"{name}_NOUNS": _zipf(f"{_with_s(noun)}/NOUN" for noun in nouns.split()),
        f"{name}_ADJ": _zipf(f"{word}/ADJ" for word in adjectives.split()),
        f"{name}_A_NOUN": _zipf(_with_article(noun, "NOUN") for noun in nouns.split()),
        f"{name}_A_ADJ": _zipf(_with_article(word, "ADJ") for word in adjectives.split()),
        f"{name}_ONE": {
            f"{name}_A_NOUN": 3,
            f"{name}_A_ADJ {name}_NOUN": 4,
            f"the/DET {name}_NOUN": 1,
            f"the/DET {name}_ADJ {name}_NOUN": 1,
        },
        f"{name}_MANY": {f"COUNT {name}_NOUNS": 3, f"COUNT {name}_ADJ {name}_NOUNS": 2},
    }


def _topic_rules(topic: Topic) -> Rules:
    """`@` stands for the topic's name."""
    places = [place.split(":") for place in topic.places.split()]
    rules: Rules = {
        **_noun_phrases("@ACTOR", topic.actors, topic.traits),
        **_noun_phrases("@THING", topic.things, topic.looks),
        "@": {
            "@ACTOR_ONE @DOING @PLACE ENDING": 4,
            "@ACTOR_MANY @DOING @PLACE ENDING": 2,
            "@ACTOR_ONE is/AUX @DOING @PLACE ENDING": 2,
            "@ACTOR_MANY are/AUX @DOING @PLACE ENDING": 1,
            "@ACTOR_ONE @DOES @PLACE ENDING": 2,
            "@ACTOR_MANY @DO @PLACE ENDING": 1,
            "@ACTOR_ONE @PLACE @DOES ENDING": 1,
            "@ACTOR_MANY @PLACE @DO ENDING": 1,
            "@ACTOR_ONE and/CCONJ @ACTOR_ONE @DO ENDING": 1,
            "there/PRON is/AUX @THING_ONE BESIDE @OBJECT @PLACE ENDING": 1,
            "there/PRON are/AUX @THING_MANY BESIDE @OBJECT @PLACE ENDING": 1,
        },
        "@OBJECT": {"@THING_ONE": 2, "@THING_MANY": 1},
        "@PLACE": {"@PLAIN_PLACE": 2, "@DESCRIBED_PLACE": 1},
        "@PLAIN_PLACE": _zipf(f"{at}/ADP the/DET {noun}/NOUN" for at, noun in places),
        "@DESCRIBED_PLACE": _zipf(f"{at}/ADP @THING_A_ADJ {noun}/NOUN" for at, noun in places),
    }
    for phrase, inflect in (("@DO", str), ("@DOES", _with_s), ("@DOING", _with_ing)):
        rules[phrase] = {f"{phrase}_ACT @OBJECT": 4, f"{phrase}_REST MANNER": 1}
        rules[f"{phrase}_ACT"] = _zipf(f"{inflect(verb)}/VERB" for verb in topic.acts.split())
        rules[f"{phrase}_REST"] = _zipf(f"{inflect(verb)}/VERB" for verb in topic.rests.split())
    return rules


def _all_rules() -> Rules:
    rules: Rules = {
        "SCENE": _zipf(TOPICS),
        "COUNT": _zipf(["two/NUM", "three/NUM", "some/DET", "several/ADJ", "four/NUM", "the/DET"]),
        "BESIDE": _zipf(["beside/ADP", "behind/ADP", "under/ADP"]),
        "MANNER": _zipf(["quietly/ADV", "happily/ADV", "outside/ADV", "calmly/ADV"]),
        "ENDING": {"./PUNCT": 4, "TIME ./PUNCT": 1},
        "TIME": _zipf(
            [
                "at/ADP night/NOUN",
                "in/ADP the/DET morning/NOUN",
                "at/ADP dusk/NOUN",
                "on/ADP a/DET rainy/ADJ day/NOUN",
                "on/ADP a/DET sunny/ADJ afternoon/NOUN",
            ]
        ),
    }
    for name, topic in TOPICS.items():
        for symbol, weights in _topic_rules(topic).items():
            rules[symbol.replace("@", name)] = {
                expansion.replace("@", name): weight for expansion, weight in weights.items()
            }
    return rules


GRAMMAR = Grammar(_all_rules(), "SCENE")
