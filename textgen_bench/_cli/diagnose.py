import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared

_WIDEST = 120
_QUOTATION = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1""")


@click.command("diagnose")
@click.argument("samples", metavar="FILE|MODEL/DATASET")
@click.option("--dataset", metavar="NAME", help="Compare with a dataset or your own corpus.")
@click.option("--references", metavar="FILE", help="Compare with one file of real text.")
@click.option("--html", metavar="FILE", help="Also write a page with plots and examples.")
@click.option("--out", metavar="DIR", help="The run folder of a stored model.  [default: runs]")
@shared.labels
@shared.prompts
@click.option("--keep", metavar="FILE", help="Write the rows that are fit to keep.")
@click.option(
    "--fail-on",
    metavar="KIND,...",
    multiple=True,
    help="Exit with 1 if there is one: findings, leaks, or a kind of either.",
)
@click.option("--no-text", is_flag=True, help="Quote no sample and no real text.")
@shared.tokeniser
@shared.encoding
@shared.plugins
@shared.as_json
def command(samples: str, html: str | None, as_json: bool, **flags: Any) -> int:
    """Say what sets samples apart from real text, and which of them leak it."""
    from textgen_bench._store.disk import write_bytes

    # A slip such as `--html samples.txt` must not cost the user a file.
    if html is not None and Path(html).exists() and not html.lower().endswith((".html", ".htm")):
        raise tgb.InputError(
            f"{html} exists, and is no page. Give --html a name that ends in .html."
        )
    with _without_quotations() if flags["no_text"] else nullcontext():
        found = tgb.diagnose(samples, **shared.given(flags))
    if html is not None:
        write_bytes(Path(html), found.to_html().encode())
    if as_json:
        click.echo(_as_json(found))
    else:
        click.echo(found.to_text(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)))
    if found.failed:
        click.echo(f"Failed: --fail-on found {', '.join(found.failed)}.", err=True)
    return 1 if found.failed else 0


def _as_json(found: "tgb.Diagnosis") -> str:
    public = {name: value for name, value in vars(found).items() if not name.startswith("_")}
    leaks = [{k: value for k, value in vars(leak).items() if value != ""} for leak in found.leaks]
    return json.dumps(public | {"leaks": leaks}, indent=2, default=vars)


@contextmanager
def _without_quotations() -> Iterator[None]:
    """A warning or an error about a file may quote a cell of it."""
    from textgen_bench._diagnosis.faults import WITHHELD

    def withhold(record: logging.LogRecord) -> bool:
        record.msg, record.args = _QUOTATION.sub(WITHHELD, record.getMessage()), ()
        return True

    # The command's own handler, which goes when the command ends.
    for handler in logging.getLogger("textgen_bench").handlers:
        handler.addFilter(withhold)
    try:
        yield
    except tgb.InputError as error:
        raise tgb.InputError(_QUOTATION.sub(WITHHELD, str(error))) from None
