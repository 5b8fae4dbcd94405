"""Score samples, beside real text."""

import os
from collections.abc import Iterable, Sequence

from textgen_bench._commands.file_scores import FileScores
from textgen_bench._commands.inputs import AnyLabels, AnyTexts
from textgen_bench._commands.scorer import Scorer
from textgen_bench._core.dataset import Texts
from textgen_bench._core.errors import InputError
from textgen_bench._core.names import AnyPath, Device, ProtocolName, TaskName
from textgen_bench._core.waiting import waiting
from textgen_bench._data.files import Source
from textgen_bench._data.opening import Encodings
from textgen_bench._plugins.choices import Settings


def score(
    files: AnyPath | Sequence[AnyPath],
    *,
    dataset: AnyPath | None = None,
    references: AnyPath | None = None,
    metrics: str | Sequence[str] | None = None,
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    task: TaskName | None = None,
    tokeniser: str | None = None,
    encoding: Encodings = None,
    options: Settings | None = None,
    labels: str | None = None,
    prompts: AnyTexts | None = None,
    device: Device = "cpu",
) -> list[FileScores]:
    """Score each file of samples against a dataset or a file of references.

    With `task="conditional"`, line i answers the dataset's test source i. `options` holds values
    by metric, as in `{"quality": {"model": "my/model"}}`. `labels` names the column that holds each
    text's class, in the samples and the real text. Line i of `prompts` is the prompt of sample i.
    Pretrained metrics run on `device`.

    >>> import pathlib, textgen_bench as tgb
    >>> _ = pathlib.Path("mine.txt").write_text("a b c\\na b d\\n")
    >>> (result,) = tgb.score("mine.txt", dataset="scenes", metrics="self-bleu")
    >>> round(result.scores["self-bleu-2"], 4)
    0.5774
    """
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    for path in paths:
        if not isinstance(path, os.PathLike) and _looks_like_text(path):
            raise InputError(
                f"{str(path)[:60]}: No such file. `score` takes paths, and in Python "
                "`score_texts` takes the texts themselves."
            )
    with waiting("Reading the real text"):
        scorer = Scorer(
            dataset=dataset,
            references=references,
            metrics=metrics,
            protocol=protocol,
            plugins=plugins,
            task=task,
            tokeniser=tokeniser,
            encoding=encoding,
            options=options,
            labels=labels,
            prompts=prompts,
            device=device,
        )
    return scorer._of_each(paths)


def score_texts(
    samples: Iterable[str],
    *,
    dataset: AnyTexts | Texts | None = None,
    references: AnyTexts | None = None,
    metrics: str | Sequence[str] | None = None,
    protocol: ProtocolName = "texygen",
    plugins: Sequence[AnyPath] = (),
    task: TaskName | None = None,
    tokeniser: str | None = None,
    options: Settings | None = None,
    labels: AnyLabels = None,
    prompts: AnyTexts | None = None,
    device: Device = "cpu",
) -> FileScores:
    """As `score`, for a list or a pandas Series. `dataset` and `references` may be such too.

    To score several lists against the same real text, a `Scorer` is quicker.

    >>> import textgen_bench as tgb
    >>> result = tgb.score_texts(["5 6 1 2"], references=["1 2 3 4"], metrics="bleu")
    >>> round(result.scores["bleu-2"], 4)
    0.4082
    """
    if isinstance(samples, str | os.PathLike):
        raise InputError("`score_texts` takes a list of texts. For a file, use `score`.")
    scorer = Scorer(
        dataset=dataset,
        references=references,
        metrics=metrics,
        protocol=protocol,
        plugins=plugins,
        task=task,
        tokeniser=tokeniser,
        options=options,
        labels=labels if isinstance(labels, str) else None,
        prompts=prompts,
        device=device,
    )
    return scorer._of_each([samples], labels)[0]


def _looks_like_text(given: object) -> bool:
    if not isinstance(given, str):
        return True
    path = Source.parse(given).path
    return not os.path.exists(path) and (" " in given or not path.suffix[1:].isalnum())
