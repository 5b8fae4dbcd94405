"""The command that reproduces a row. It is built from the record's fields, each one quoted."""

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from textgen_bench import __version__
from textgen_bench._core.names import DEFAULT_TASK, REAL_TEXT
from textgen_bench._core.specs import Spec
from textgen_bench._plugins.registry import Registry, discover_quietly
from textgen_bench._plugins.spelling import (
    parse_value,
    spelled,
    split_names,
    split_variant,
    variant_name,
)
from textgen_bench._store.documents import Origin, Record

Lines = list[list[str]]


@cache
def _bundled() -> Registry:
    """What the command will meet: this release, without the plugins that its publisher has."""
    return discover_quietly((), bundled_only=True)


def reproducing_command(records: Sequence[Record]) -> str | None:
    """None for real text, which comes with every run."""
    record = records[0]
    if record.model == REAL_TEXT:
        return None
    first, *rest = _entering(record, record.origin) if record.origin else _running(records)
    lines = [first, condition_flags(record), *rest, ["--metrics", ",".join(record.metrics)]]
    for owner, options in (*record.metric_options.items(), *record.tagger_options.items()):
        lines += _settings(owner, options)
    return " \\\n  ".join(" ".join(map(_quoted, line)) for line in lines)


def condition_flags(record: Record) -> list[str]:
    """Those that put a result on its board."""
    flags = ["--preset", record.preset, "--protocol", record.protocol]
    if record.task != DEFAULT_TASK:
        flags += ["--task", record.task]
    if record.descriptions.dataset.tokenisers != (record.tokeniser,):
        flags += ["--tokeniser", record.tokeniser]
    return flags


def install_command(records: Iterable[Record]) -> str:
    """With the extras that their commands need. It is typed in a checkout."""
    registry, specs = _bundled(), list[Spec | None]()
    for record in records:
        specs += [registry.datasets.get(record.dataset_variant.name)]
        specs += [None if record.origin else registry.models.get(record.variant.name)]
        specs += map(registry.metrics.get, record.metrics)
    extras = sorted({extra for spec in specs if spec for extra in spec.requires.values()})
    return f"pip install '.[{','.join(extras)}]'" if extras else "pip install ."


def command_caveats(records: Sequence[Record]) -> Iterator[str]:
    """Sentences on what the command needs, and on why it may give another row than this."""
    record, registry = records[0], _bundled()
    if record.model == REAL_TEXT:
        return
    if origin := record.origin:
        whence = f"from {origin.url}" if origin.url else "from whoever entered it"
        yield f"It needs the file {origin.name} in the working folder. Get that {whence}."
    elif (spec := registry.models.get(record.variant.name)) is None:
        yield "The model does not come with tgbench. Install its plugin, or add --plugin FILE.py."
    elif record.revision != str(spec.revision):
        yield (
            f"This row is of version {record.revision} of {spec.name}. The command runs version "
            f"{spec.revision}, so expect other scores."
        )
    elif former := _former_defaults(record):
        yield f"The default of {', '.join(former)} has changed, so the new row's name shows it."
    if record.text_withheld:
        yield "The corpus is private, and so is any option that reads “withheld”."
    releases = {r.training.environment.get("textgen-bench") for r in records if r.training}
    if older := sorted(filter(None, releases - {__version__})):
        yield f"It was trained by tgbench {older[0]}, not {__version__}, so its scores may differ."
    if record.task not in registry.tasks:
        yield f"It needs the plugin of the task {record.task}."
    if record.descriptions.task.condition == "label" and (
        record.origin or record.dataset_variant.name not in registry.datasets
    ):
        yield "Add --labels, with the name of the column that holds the classes."
    if record.dataset_variant.name not in registry.datasets:
        yield f"{record.dataset} does not come with tgbench. Give its path, or load its plugin."
    if others := [name for name in record.metrics if name not in registry.metrics]:
        yield f"It needs the plugin of {', '.join(others)}."


def _entering(record: Record, origin: Origin) -> Lines:
    name = record.model.removesuffix(f" ({record.qualifier})")
    file = f"./{origin.name}" + (f":{origin.column}" if origin.column else "")
    flags = {"--encoding": origin.encoding, "--url": origin.url}
    return [
        ["tgbench", "enter", file, "--name", name, "--dataset", record.dataset],
        *([flag, value] for flag, value in flags.items() if value),
    ]


def _running(records: Sequence[Record]) -> Lines:
    record = records[0]
    model, changed = record.variant.name, record.variant.changed
    # An old record's changes were read from its name, which may spell a value as another.
    changed = {option: record.options[option] for option in changed if option in record.options}
    if spec := _bundled().models.get(model):
        both = sorted((changed | _former_defaults(record)).items())
        changed = {option: value for option, value in both if option in spec.options.model_fields}
    variant = variant_name(model, changed)
    reads_back = (
        variant.isprintable()
        and split_names(variant) == [variant]
        and split_variant(variant) == (model, changed)
    )
    seeds = str(max(each.seed or 0 for each in records) + 1)
    models = variant if reads_back else model
    return [
        ["tgbench", "run", "--models", models, "--datasets", record.dataset, "--seeds", seeds],
        ["--device", record.device, *(_decoding(record) if record.qualifier else ())],
        *([] if reads_back else _settings(model, changed)),
    ]


def _former_defaults(record: Record) -> dict[str, Any]:
    """The options that its name leaves out, and that today's preset would set otherwise."""
    spec = _bundled().models.get(record.variant.name)
    if spec is None or record.revision != str(spec.revision):
        return {}
    own = spec.dataset_presets.get(record.dataset_variant.name, {})
    preset = {**spec.presets.get(record.preset, {}), **own.get(record.preset, {})}
    # Not validated, since that may open a file. An option that is None may be filled in then.
    today = spec.options.model_construct(**preset).model_dump(mode="json", warnings=False)
    return {
        option: value
        for option, value in record.options.items()
        if option not in record.variant.changed and today.get(option) not in (None, value)
    }


def _quoted(word: str) -> str:
    """A page cannot show a control character, so it is given as the shell's escape for it."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = (
        character
        if character.isprintable() and character not in "\\'!"
        else "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogatepass"))
        for character in word
    )
    return f"$'{''.join(escaped)}'"


def _settings(owner: str, options: Mapping[str, Any]) -> Lines:
    return [["--set", f"{owner}.{option}={_typed(value)}"] for option, value in options.items()]


def _typed(value: Any) -> str:
    """Text that looks like a number, or holds a line break, has to be written as JSON."""
    plain = spelled(value)
    return plain if plain.isprintable() and parse_value(plain) == value else json.dumps(value)


def _decoding(record: Record) -> list[str]:
    if (decoding := record.decoding) is None:
        return []
    flags = {
        "--temperatures": decoding.temperature,
        "--top-k": decoding.top_k,
        "--top-p": decoding.top_p,
    }
    return [word for flag, value in flags.items() if value for word in (flag, spelled(value))]
