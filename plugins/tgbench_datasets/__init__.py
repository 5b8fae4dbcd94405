"""The bundled datasets, and the taggers of their words."""

from functools import partial
from importlib.util import find_spec
from typing import Literal

from pydantic import Field

from textgen_bench import DatasetSpec, Options, TaggerSpec, hookimpl
from tgbench_datasets import files


class ScenesOptions(Options):
    size: int = Field(
        4000,
        ge=100,
        le=100_000,
        description="Training sentences; an eighth as many in each other split",
    )


class SyntheticOptions(Options):
    size: int = Field(
        10_000, ge=100, le=100_000, description="The training file; a tenth as many for the test"
    )


class CranfieldOptions(Options):
    documents: Literal["titles", "abstracts"] = Field(
        "titles", description="What models train on and rank"
    )


class SpacyOptions(Options):
    pipeline: str = Field(
        files.TAGGER_PACKAGE,
        min_length=1,
        description="The name or folder of a spaCy pipeline for the corpus's language",
    )


_NEWS_PROMPTS = [
    "The council said on Monday that it would build two new schools before the end of next year.",
    "I think the team played well in the second half, but we still have a lot of work to do.",
]
_SCENES_PROMPTS = [
    "a goat in a green orchard licks several turnips near the window.",
    "three young students tune a trumpet in a warm kitchen.",
]
_SNLI_PROMPTS = [
    "an old woman is feeding her dog in the park.",
    "three boys in red shirts are running on a beach.",
]
_SQUAD_PROMPTS = [
    "the town built its first bridge over the river in 1872 to carry the railway",
    "about 40 percent of the students at the college study music or art",
    "the composer moved to vienna in 1901 and wrote her second opera there",
    "the island has no trees because strong winds blow from the sea for most of the year",
]
_CORNELL_PROMPTS = [
    "where did you put the keys to my car?",
    "i think we should leave tomorrow.",
    "hello, how was your trip?",
    "are you coming to dinner with us tonight?",
    "thank you for looking after my brother.",
    "who was that man at the door?",
]
_ANEW = "split anew; not comparable with any paper"

_public = partial(DatasetSpec, public=True)
_paired = partial(_public, tasks=["conditional"], one_target=True)
_synthetic = partial(_public, options=SyntheticOptions, tagger="symbols", revision=1)


@hookimpl
def tgbench_datasets() -> list[DatasetSpec]:
    return [*_of_sentences(), *_with_other_tokenisers(), *_of_pairs()]


def _of_pairs() -> list[DatasetSpec]:
    return [
        _paired(
            name="scenes-pairs",
            summary="A synthetic caption and a question about it; needs no download",
            load="tgbench_datasets.scenes.questions:ScenesPairs",
            options=ScenesOptions,
            prompts=_SCENES_PROMPTS,
        ),
        _paired(
            name="squad-qg",
            summary="A sentence of SQuAD and a question that it answers",
            load="tgbench_datasets.squad:Squad",
            downloads=[files.SQUAD_TRAIN, files.SQUAD_VALID, files.SQUAD_TEST],
            prompts=_SQUAD_PROMPTS,
        ),
        _paired(
            name="squad-qg-small",
            summary=f"22,000 sentences of SQuAD, each with a question that it answers, {_ANEW}",
            load="tgbench_datasets.squad:SmallSquad",
            downloads=[files.SQUAD_VALID, files.SQUAD_TEST],
            prompts=_SQUAD_PROMPTS,
        ),
        _paired(
            name="cornell",
            summary="A line of a film and the reply to it",
            load="tgbench_datasets.cornell:Cornell",
            downloads=[files.CORNELL_TRAIN, files.CORNELL_VALID, files.CORNELL_TEST],
            prompts=_CORNELL_PROMPTS,
        ),
        _paired(
            name="cornell-small",
            summary=f"36,000 lines of films, each with its reply, {_ANEW}",
            load="tgbench_datasets.cornell:SmallCornell",
            downloads=[files.CORNELL_VALID, files.CORNELL_TEST],
            prompts=_CORNELL_PROMPTS,
        ),
    ]


def _of_sentences() -> list[DatasetSpec]:
    return [
        _public(
            name="scenes",
            summary="Synthetic captions from a probabilistic grammar; needs no download",
            load="tgbench_datasets.scenes:Scenes",
            options=ScenesOptions,
            tagger="scenes-lexicon",
            prompts=_SCENES_PROMPTS,
            oracle="tgbench_datasets.scenes:log_probabilities",
            revision=1,
        ),
        _synthetic(
            name="oracle",
            summary="Texygen's sequences of 20 tokens from a fixed random LSTM; needs no download",
            load="tgbench_datasets.oracle:OracleLstm",
            oracle="tgbench_datasets.oracle:log_probabilities",
        ),
        _synthetic(
            name="arithmetic",
            summary="Expressions of Texygen's arithmetic grammar; needs no download",
            load="tgbench_datasets.arithmetic:Arithmetic",
            oracle="tgbench_datasets.arithmetic:log_probabilities",
        ),
        _public(
            name="coco",
            summary="Texygen's 20,000 COCO image captions",
            load="tgbench_datasets.coco:Coco",
            downloads=[files.COCO_TRAIN, files.COCO_TEST],
            tasks=["generation", "completion"],
            prompts=[
                "a woman riding a blue bicycle past an old church.",
                "two cats are sleeping on the floor of a small kitchen.",
            ],
        ),
        _public(
            name="emnlp-news",
            summary="Texygen's split of WMT 2017 news sentences",
            load="tgbench_datasets.news:News",
            downloads=[files.NEWS_TRAIN, files.NEWS_TEST],
            prompts=_NEWS_PROMPTS,
        ),
        _public(
            name="emnlp-news-small",
            summary=f"20,000 news sentences of WMT 2017, {_ANEW}",
            load="tgbench_datasets.news:SmallNews",
            downloads=[files.NEWS_VALID, files.NEWS_TEST],
            prompts=_NEWS_PROMPTS,
        ),
        _public(
            name="snli",
            summary="The sentences of the Stanford inference corpus",
            load="tgbench_datasets.snli:Snli",
            downloads=[files.SNLI_ALL],
            prompts=_SNLI_PROMPTS,
        ),
        _public(
            name="snli-small",
            summary=f"30,000 sentences of the Stanford inference corpus, {_ANEW}",
            load="tgbench_datasets.snli:SmallSnli",
            downloads=files.SNLI_PARTS,
            prompts=_SNLI_PROMPTS,
        ),
        _public(
            name="cranfield",
            summary="Aeronautics papers of the Cranfield collection, by default their titles",
            load="tgbench_datasets.cranfield:Cranfield",
            options=CranfieldOptions,
            tasks=["generation", "retrieval"],
            prompts=[
                "measurements of heat transfer to a blunt cone at high mach numbers.",
                "how does pressure change the buckling of thin cylindrical shells.",
                "what makes a swept wing flutter at transonic speeds.",
                "noise from the exhaust of a jet engine.",
            ],
            downloads=[
                files.CRANFIELD_DOCUMENTS,
                files.CRANFIELD_QUERIES,
                files.CRANFIELD_JUDGMENTS,
            ],
        ),
    ]


def _with_other_tokenisers() -> list[DatasetSpec]:
    return [
        _public(
            name="ptb",
            summary="Mikolov's Penn Treebank: 49,000 sentences of business news, already tokenised",
            load="tgbench_datasets.ptb:PennTreebank",
            downloads=[files.PTB],
            tokeniser="whitespace",
            prompts=[
                "the bank said it will close N branches and sell its <unk> unit next year",
                "some investors do n't believe that oil prices can stay this high",
            ],
        ),
        _public(
            name="chinese-poems",
            summary="Texygen's 16,000 Chinese quatrains, with five characters to the line",
            load="tgbench_datasets.poems:ChinesePoems",
            downloads=[files.POEMS],
            tokeniser="words",
            prompts=[
                "晓雾藏村树\uff0c寒溪过石桥。客来无别事\uff0c煮水待归樵。",
                "小院花初落\uff0c南窗雨未收。一灯人独坐\uff0c数雁过江楼。",
            ],
        ),
        _public(
            name="banking77",
            summary="13,000 queries to a bank, each labelled with one of 77 intents",
            load="tgbench_datasets.banking:Banking",
            downloads=[files.BANKING_TRAIN, files.BANKING_TEST],
            tasks=["labelled"],
            tokeniser="words",
            prompts=[
                "Why was I charged twice for the same train ticket?",
                "Can my daughter get a card of her own on this account?",
            ],
        ),
        _public(
            name="multi30k-de",
            summary="The 31,000 German image captions of Multi30K",
            load="tgbench_datasets.multi30k:GermanCaptions",
            downloads=[files.MULTI30K_TRAIN, files.MULTI30K_VALID, files.MULTI30K_TEST],
            tokeniser="words",
            prompts=[
                "Eine ältere Frau schiebt ihr gelbes Fahrrad über eine Brücke.",
                "Drei Kinder füttern im Regen ein braunes Pferd.",
            ],
        ),
    ]


@hookimpl
def tgbench_taggers() -> list[TaggerSpec]:
    return [
        TaggerSpec(
            name="spacy",
            load="tgbench_datasets.spacy_tagger:tag",
            options=SpacyOptions,
            objection="tgbench_datasets.english:objection",
            downloads=[] if find_spec(files.TAGGER_PACKAGE) else [files.TAGGER],
            revision=1,
        ),
        TaggerSpec(name="scenes-lexicon", load="tgbench_datasets.scenes:tag", revision=1),
        TaggerSpec(name="symbols", load="tgbench_datasets.symbol_tagger:tag", revision=1),
    ]
