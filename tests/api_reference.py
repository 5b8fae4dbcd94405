"""Write docs/api.md from the source: python tests/api_reference.py"""

import ast
from collections import defaultdict
from functools import partial
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "textgen_bench"
PAGE = PACKAGE.parent / "docs/api.md"
STUBS = sorted(".".join(each.parent.relative_to(PACKAGE).parts) for each in PACKAGE.rglob("*.pyi"))

INTRODUCTION = """# API reference

Every public name. Each is imported from `textgen_bench`, or from the package that its section is
named after. `textgen_bench.__version__` is the release. [Python](python.md) and
[plugins](plugins.md) show how the names fit together. `Spec` and the type aliases are here to be
read: of those, only `Better`, `Flag`, `Floats`, `Preset` and `Sentence` can be imported. This page
is written by `python tests/api_reference.py`, and its examples run as tests."""

# Each title, with the start of the module names under it. The longest match wins.
SECTIONS = {
    "Running and scoring": ("",),
    "Exploring": ("_commands.explore", "_tasks."),
    "Boards": ("_leaderboard.", "_publishing.publish", "_publishing.verify", "_publishing.rescore"),
    "Plugins": ("_plugins.", "testing.", "_core.specs", "_core.options", "_core.names"),
    "Models": ("_core.model", "_core.capabilities", "_core.posterior"),
    "Datasets": ("_core.dataset", "_core.download", "_data.", "_commands.data"),
    "Tasks": ("_tasks.task", "_core.labels"),
    "Metrics": ("_core.metric", "_core.retrieval"),
    "Errors": ("_core.errors",),
    "textgen_bench.text": ("text.",),
    "textgen_bench.stats": ("stats.",),
    "textgen_bench.toolkit": ("toolkit.",),
    "textgen_bench.toolkit.vae": ("toolkit.vae.",),
}

# Not for import, but the public names cannot be read without them.
SUPPORTING = {"Spec", "TaskName", "Role", "Status", "Format", "AnyPath", "Tagger", "Oracle"}


def name_of(node):
    target = getattr(node, "target", None) or next(iter(getattr(node, "targets", [])), None)
    return getattr(node, "name", None) or getattr(target, "id", "")


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def outline(body, lines, wanted):
    """The wanted statements with their docstrings, and no function's code."""
    kept = False
    for node in body:
        is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
        if not (kept if is_docstring(node) else (kept := wanted(name_of(node)))):
            continue
        if not is_definition:
            yield from lines[node.lineno - 1 : node.end_lineno]
            continue
        first = node.body[0]
        start = min(each.lineno for each in [node, *node.decorator_list])
        code = min(each.lineno for each in [first, *getattr(first, "decorator_list", [])])
        head = lines[
            start - 1 : first.end_lineno if is_docstring(first) else max(code - 1, node.lineno)
        ]
        while not head[-1].strip() or head[-1].lstrip().startswith("#"):
            head.pop()
        if isinstance(node, ast.FunctionDef) and head[-1].endswith(":"):
            head[-1] += " ..."
        yield from ["", *head]
        if isinstance(node, ast.ClassDef):
            yield from outline(node.body, lines, partial(is_public, node))


def is_public(owner, name):
    # Only the classes that plugins extend are built by their constructors.
    if name == "__init__":
        return bool(owner.bases)
    return not (name.startswith("_") or name in ("model_config", "third_party", "taken"))


def exports(package):
    """Each public name's module within textgen_bench, with that name."""
    stub = ast.parse((PACKAGE / package.replace(".", "/") / "__init__.pyi").read_text("utf-8"))
    for node in stub.body:
        if isinstance(node, ast.ImportFrom):
            yield f"{package}.{node.module}".lstrip("."), node.names[0].name


def reference():
    sections = defaultdict(lambda: defaultdict(set))
    for module, name in (each for stub in STUBS for each in exports(stub)):
        fitting = [
            (len(start), title)
            for title, starts in SECTIONS.items()
            for start in starts
            if module.startswith(start)
        ]
        sections[max(fitting)[1]][module].add(name)
    blocks = [INTRODUCTION]
    for title in SECTIONS:
        parts = []
        for module, names in sections[title].items():
            source = (PACKAGE / f"{module.replace('.', '/')}.py").read_text("utf-8")
            found = outline(
                ast.parse(source).body, source.splitlines(), (names | SUPPORTING).__contains__
            )
            parts.append("\n".join(found).strip())
        blocks += [f"## {title}", "```python\n{}\n```".format("\n\n".join(parts))]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
