"""Enter a file of samples as a row, whoever made it and however."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from textgen_bench._commands.inputs import dataset_of, sample_lines
from textgen_bench._commands.setting import labels_of, task_of
from textgen_bench._core.digests import digest, file_sha256
from textgen_bench._core.errors import InputError
from textgen_bench._core.metric import fixed_order
from textgen_bench._core.names import AnyPath, Preset, ProtocolName, TaskName
from textgen_bench._core.waiting import waiting
from textgen_bench._data.files import Source
from textgen_bench._data.opening import Encodings, encoding_of
from textgen_bench._execution.cell_run import CellRun
from textgen_bench._execution.stages import Stages
from textgen_bench._leaderboard.boards import rank_records, read_records
from textgen_bench._leaderboard.row import Row
from textgen_bench._plan.cell import Plugin
from textgen_bench._plan.grid import Grid
from textgen_bench._plan.matching import file_metrics
from textgen_bench._plan.planning import real_text_cell
from textgen_bench._plugins.choices import (
    Settings,
    check_settings_are_used,
    choose_metrics,
    names_metrics,
    validated,
)
from textgen_bench._plugins.registry import discover
from textgen_bench._scoring.protocols import PROTOCOLS
from textgen_bench._store.addresses import may_hold_credentials
from textgen_bench._store.disk import LenientReader
from textgen_bench._store.documents import Origin, Variant
from textgen_bench._store.limits import require_publishable

logger = logging.getLogger(__name__)


def enter(
    file: AnyPath,
    *,
    name: str,
    dataset: AnyPath,
    url: str | None = None,
    metrics: str | Sequence[str] | None = None,
    preset: Preset = "cpu",
    protocol: ProtocolName = "tuned",
    plugins: Sequence[AnyPath] = (),
    out: AnyPath = "runs",
    task: TaskName | None = None,
    tokeniser: str | None = None,
    encoding: Encodings = None,
    options: Settings | None = None,
    labels: str | None = None,
) -> list[Row]:
    """Score the file, store it as a row in `out`, and return the rows of its board.

    With the `url` at which the file is published, the record cites that and holds no samples.
    `options` and `labels` are as in `score`.

    >>> import pathlib, textgen_bench as tgb
    >>> sources = [pair.source for pair in tgb.load_corpus("scenes-pairs").test]
    >>> _ = pathlib.Path("answers.txt").write_text("\\n".join(sources))
    >>> how = {"dataset": "scenes-pairs", "task": "conditional", "metrics": "corpus-bleu"}
    >>> [row.model for row in tgb.enter("answers.txt", name="parrot", **how)]
    ['parrot (imported)']
    """
    if not name.strip():
        raise InputError("The row needs a name. Give one with --name.")
    if url is not None:
        _require_public_address(url)
    fields = {"metrics": metrics, "preset": preset, "protocol": protocol, "plugins": plugins}
    grid, folder = validated(Grid, fields | {"tokeniser": tokeniser}, "grid"), Path(out)
    registry = discover(grid.plugins)
    data = dataset_of(registry, dataset, tokeniser, encoding, labels)
    spec = task_of(registry, task, data, prompted=False)
    chosen = choose_metrics(registry, grid.metrics, preset, options or {})
    check_settings_are_used(options or {}, chosen)
    chosen = file_metrics(chosen, spec, data.spec, names_metrics(grid.metrics))
    lines = sample_lines(file, encoding, data, spec.is_answered_by_line, labels)
    require_publishable(lines.texts, lines.name)
    if spec.condition == "label" and url:
        raise InputError("A record cannot cite labelled samples. Leave --url out.")
    real_text, corpus = real_text_cell(grid, data, [spec], chosen, folder, write=True)
    of_real = Stages(folder, real_text, registry, LenientReader())
    scorer, source = of_real.scorer(spec.name, of_real.real_text(corpus)), Source.parse(file)
    classes = labels_of(lines, spec, corpus) or []
    texts = scorer.entered(scorer.without_prompts(lines.texts, lines.name), lines.name)
    if spec.decodes and PROTOCOLS[protocol].references and len(texts) > real_text.sample_count:
        kept = fixed_order(len(texts))[: real_text.sample_count]
        texts, classes = [texts[i] for i in kept], classes and [classes[i] for i in kept]

    qualifier = "published" if url else "imported"
    entered = real_text.model_copy(
        update={
            "model": Plugin(
                name="samples file", revision=digest(texts, *[classes] * bool(classes))
            ),
            "label": f"{name.strip()} ({qualifier})",
            "variant": Variant(name=name.strip()),
            "qualifier": qualifier,
            "sample_count": len(texts),
            "metrics": {spec.name: list(map(Plugin.of, chosen))},
            "origin": Origin(
                name=source.path.name,
                column=source.column,
                encoding=encoding_of(source.path, encoding),
                url=url,
                sha256=file_sha256(source.path),
                labels=classes,
                cleaned=True,
            ),
        }
    )
    with waiting("Scoring") as step:
        for cell in [real_text] * bool(real_text.metrics) + [entered]:
            step(f"Scoring {cell.title}")
            stages = Stages(folder, cell, registry, LenientReader(logger.warning))
            with stages.lock():
                if cell.origin:
                    stages.write_outputs(spec.name, texts)
                if cell.origin or not stages.finished():
                    CellRun(stages, lambda *progress: None).run()

    rows = rank_records(read_records(folder / entered.board_folder(spec.name)).values())
    if len({row.board for row in rows if row.model in (real_text.label, entered.label)}) > 1:
        logger.warning(
            "%s has %d samples and the board %d, so it is ranked apart.",
            *(lines.name, len(texts), len(scorer.requests)),
        )
    return rows


def _require_public_address(url: str) -> None:
    """The site shows the address. No error repeats it, since it may hold a secret."""
    if not re.fullmatch(r"https?://\S+", url):
        raise InputError("--url is no web address. Give the one at which the file is published.")
    if may_hold_credentials(url):
        raise InputError(
            "--url holds a user name, a password or what may be a token, and the site would show "
            "it. Give an address that needs none, or leave --url out."
        )
