"""The bundled datasets, and the taggers of their words."""

from importlib.util import find_spec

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


@hookimpl
def tgbench_datasets() -> list[DatasetSpec]:
    return [
        DatasetSpec(
            name="scenes",
            summary="Synthetic captions from a probabilistic grammar; needs no download",
            load="tgbench_datasets.scenes:Scenes",
            options=ScenesOptions,
            tagger="scenes-lexicon",
            oracle="tgbench_datasets.scenes:log_probabilities",
            revision=1,
        ),
        DatasetSpec(
            name="coco",
            summary="Texygen's 20,000 COCO image captions",
            load="tgbench_datasets.coco:Coco",
            downloads=[files.COCO_TRAIN, files.COCO_TEST],
        ),
        DatasetSpec(
            name="emnlp-news",
            summary="Texygen's split of WMT 2017 news sentences",
            load="tgbench_datasets.news:News",
            downloads=[files.NEWS_TRAIN, files.NEWS_TEST],
        ),
        DatasetSpec(
            name="emnlp-news-small",
            summary="20,000 of those sentences, split anew; not comparable with any paper",
            load="tgbench_datasets.news:SmallNews",
            downloads=[files.NEWS_VALID, files.NEWS_TEST],
        ),
        DatasetSpec(
            name="cranfield",
            summary="Titles and queries of the Cranfield aeronautics collection",
            load="tgbench_datasets.cranfield:Cranfield",
            tasks=["generation", "retrieval"],
            downloads=[
                files.CRANFIELD_DOCUMENTS,
                files.CRANFIELD_QUERIES,
                files.CRANFIELD_JUDGMENTS,
            ],
        ),
    ]


@hookimpl
def tgbench_taggers() -> list[TaggerSpec]:
    return [
        TaggerSpec(
            name="spacy",
            load="tgbench_datasets.spacy_tagger:tag",
            downloads=[] if find_spec(files.TAGGER_PACKAGE) else [files.TAGGER],
            revision=1,
        ),
        TaggerSpec(name="scenes-lexicon", load="tgbench_datasets.scenes:tag", revision=1),
    ]
