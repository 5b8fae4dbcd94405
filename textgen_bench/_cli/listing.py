import json
import textwrap
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

import textgen_bench as tgb
from textgen_bench._cli import shared
from textgen_bench._core.errors import unknown_name

if TYPE_CHECKING:
    from textgen_bench._core.specs import Spec

# Each kind, and the field of its descriptions that the table shows beside the name.
_KINDS = {"models": "groups", "datasets": "tasks", "metrics": "scores", "tasks": "needs"}


@click.command("list")
@click.argument("kind", type=shared.OneOf(list(_KINDS)), required=False)
@click.argument("name", required=False)
@shared.plugins
@shared.as_json
def command(kind: str | None, name: str | None, plugins: tuple[str, ...], as_json: bool) -> None:
    """List what is installed, or the options of NAME."""
    registry = tgb.discover(plugins)
    entries = {
        each: [_entry(each, spec) for spec in getattr(registry, each).values()]
        for each in ([kind] if kind else _KINDS)
    }
    if kind and name:
        if name not in getattr(registry, kind):
            raise unknown_name(kind.removesuffix("s"), name, getattr(registry, kind))
        entries[kind] = [entry for entry in entries[kind] if entry["name"] == name]
    if as_json:
        click.echo(
            json.dumps([e for part in entries.values() for e in part], indent=2, default=str)
        )
    elif kind and name:
        click.echo(_options_table(entries[kind][0]))
    else:
        click.echo("\n\n".join(_table(each, part) for each, part in entries.items()))


def _entry(kind: str, spec: "Spec") -> dict[str, Any]:
    from textgen_bench._plugins.choices import is_secret

    options = {
        name: {
            "description": field.description or "",
            **{
                preset: None
                if is_secret(field)
                else spec.presets.get(preset, {}).get(
                    name, field.get_default(call_default_factory=True)
                )
                for preset in ("quick", "cpu", "paper")
            },
        }
        for name, field in spec.options.model_fields.items()
    }
    return {
        "kind": kind.removesuffix("s"),
        "name": spec.name,
        "summary": spec.summary,
        _KINDS[kind]: [getattr(each, "__name__", each) for each in getattr(spec, _KINDS[kind])],
        "options": options,
        **({"dataset_presets": spec.dataset_presets} if isinstance(spec, tgb.ModelSpec) else {}),
    }


def _table(kind: str, entries: list[dict[str, Any]]) -> str:
    rows: list[tuple[str | None, ...]] = []
    for entry in entries:
        listed = textwrap.wrap(", ".join(entry[_KINDS[kind]]), 30, break_on_hyphens=False)
        rows += zip_longest([entry["name"]], listed, textwrap.wrap(entry["summary"], 44))
    return shared.table([kind, _KINDS[kind], "summary"], rows)


def _options_table(entry: dict[str, Any]) -> str:
    columns = ["quick", "cpu", "paper", "description"]
    rows = [
        [name, *("none" if option[c] is None else option[c] for c in columns)]
        for name, option in entry["options"].items()
    ]
    exceptions = [
        f"On {dataset}, {preset} has " + ", ".join(f"{n}={v}" for n, v in values.items())
        for dataset, presets in entry.get("dataset_presets", {}).items()
        for preset, values in presets.items()
    ]
    return "\n".join([shared.table(["option", *columns], rows), *exceptions])
