"""The reference of the Python API, from its NumPy-style docstrings."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import hedona
from tools.manual.markdown import prose

INTRODUCTION = """\
# Python

Every name here is in the package `hedona`. A table is a path, a pandas or Polars frame, or a list of dicts. The
[input options](commands.md#input-options) are keywords, such as `price="amount"` or `photos="photos/"`. A mistake
raises `HedonaError`, and messages go to the `hedona` logger."""

_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
# A name at the margin, and its meaning indented below it.
_ENTRY = re.compile(r"^(\S.*)((?:\n +.*)*)", re.MULTILINE)


def _signature(name: str, target: Any) -> str:
    """Without annotations, which the prose says better."""
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(target).parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _docstring_blocks(target: Any) -> Iterator[str]:
    summary, *sections = _HEADING.split(inspect.getdoc(target) or "")
    yield from map(prose, summary.strip().split("\n\n"))
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        entries = _ENTRY.findall(body)
        if heading == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
        elif heading == "Returns":
            yield " ".join(f"Returns `{name}`. {prose(meaning)}".strip() for name, meaning in entries)
        elif heading in ("Parameters", "Attributes"):
            yield "\n".join(f"- `{name}`: {prose(meaning)}" for name, meaning in entries)
        else:
            yield prose(body)


def _member_blocks(owner: type) -> Iterator[str]:
    """A class's own public methods, and then its properties."""
    members = {name: member for name, member in vars(owner).items() if not name.startswith("_")}
    for name, member in members.items():
        # scikit-learn adds methods of its own to an estimator's class.
        if inspect.isfunction(member) and member.__module__ == owner.__module__:
            yield f"### {owner.__name__}.{name}"
            yield f"`{_signature(name, member)}`"
            yield from _docstring_blocks(member)
    properties = {name: member for name, member in members.items() if isinstance(member, property)}
    if properties:
        yield f"### Properties of a {owner.__name__}"
        yield "\n".join(f"- `{name}`: {prose(inspect.getdoc(member) or '')}" for name, member in properties.items())


def python_blocks() -> Iterator[str]:
    yield INTRODUCTION
    first = ["Valuer", "load"]
    others = sorted(set(hedona.__all__) - {*first, "__version__"}, key=str.lower)
    for name in first + others:
        exported = getattr(hedona, name)
        yield f"## {name}"
        if exported is not hedona.HedonaError:
            yield f"`{_signature(name, exported)}`"
        yield from _docstring_blocks(exported)
        if inspect.isclass(exported):
            yield from _member_blocks(exported)
