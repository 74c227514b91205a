"""What the user said about a table, in options or in a file of roles. Options win."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.core.spelling import spell
from hedona.files.atomic import atomic_file
from hedona.tables.parsing.dates import ORDERS
from hedona.tables.roles.headers import header_key
from hedona.tables.schema import SINGLE_ROLES, Role, Schema

_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}
_SINGLE_OPTIONS = (Role.PRICE, Role.DATE, Role.LATITUDE, Role.LONGITUDE, Role.AREA)
_REPEATED_OPTIONS = (Role.NUMBER, Role.CATEGORY, Role.TEXT, Role.PICTURE, Role.CERTIFICATE, Role.IGNORE)


@dataclass(frozen=True)
class Overrides:
    """The roles and formats that the user has set, which no inference overrules."""

    roles: dict[str, Role]  # by the column's name as the user typed it
    decimal: str | None
    date_order: str | None
    labels: dict[str, str]  # what reports and the page call a column


def read_overrides(inputs: TableInputs) -> Overrides:
    named = _named_roles(inputs)
    filed, settings = _read_file(inputs.roles) if inputs.roles else ({}, {})
    taken = SINGLE_ROLES.intersection(named.values())
    roles = {name: role for name, role in filed.items() if role not in taken} | named

    decimal = inputs.decimal or settings.get("decimal")
    if decimal not in (None, *_MARKS):
        raise HedonaError(f"{spell('decimal')} takes point or comma, not '{decimal}'.")
    date_order = inputs.date_order or settings.get("date_order")
    if date_order not in (None, *ORDERS):
        raise HedonaError(f"{spell('date_order')} takes dmy, mdy or ymd, not '{date_order}'.")
    return Overrides(roles, _MARKS.get(decimal or ""), date_order, settings.get("labels", {}))


def _named_roles(inputs: TableInputs) -> dict[str, Role]:
    named = [(getattr(inputs, role), role) for role in _SINGLE_OPTIONS if getattr(inputs, role) is not None]
    named += [(name, role) for role in _REPEATED_OPTIONS for name in getattr(inputs, role)]
    if len(inputs.id) == 1:  # the parts of a longer key keep their own roles
        named.append((inputs.id[0], Role.ID))
    roles: dict[str, Role] = {}
    for name, role in named:
        if roles.get(name, role) is not role:
            raise HedonaError(f"Column '{name}' is named by both {spell(roles[name])} and {spell(role)}. Choose one.")
        roles[name] = role
    return roles


def _read_file(path: Path) -> tuple[dict[str, Role], dict[str, Any]]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise HedonaError(f"The roles in {path} cannot be read: {error}") from error
    columns = settings.pop("columns", {})
    if settings.keys() - {"decimal", "date_order", "labels"} or not isinstance(columns, dict):
        raise HedonaError(
            f"{path} may hold decimal, date_order, [columns] and [labels]. `hedona inspect -o` writes one."
        )
    labels = settings.get("labels", {})
    if not isinstance(labels, dict) or not all(isinstance(words, str) and words.strip() for words in labels.values()):
        raise HedonaError(f'Each line under [labels] in {path} gives a column a name, such as gla = "Living area".')
    for name, role in columns.items():
        if role not in list(Role):
            raise HedonaError(f"{path} gives '{name}' the role '{role}'. The roles are: {', '.join(Role)}.")
    return {name: Role(role) for name, role in columns.items()}, settings


def as_presented(schema: Schema, inputs: TableInputs) -> Schema:
    """The schema with the currency, the period and the labels that the user has given. No value depends on them."""
    quotation = schema.quotation.settled_by(inputs, schema.price_format.currency)
    by_key = {header_key(header): header for header in schema.roles}
    labels = {by_key.get(header_key(name), name): words for name, words in read_overrides(inputs).labels.items()}
    return replace(schema, quoted=quotation, labels=schema.labels | labels)


def write_roles(schema: Schema, inputs: TableInputs, path: Path) -> None:
    """Write a schema's roles as a file that the user can edit and pass back."""
    import tomli_w

    overrides = read_overrides(inputs)
    settings = {"decimal": overrides.decimal, "date_order": overrides.date_order, "columns": schema.roles}
    settings["labels"] = schema.labels
    given = {name: value for name, value in settings.items() if value}
    preface = f"# Edit, then pass with {spell('roles')}. A role is one of:\n# {', '.join(Role)}\n"
    preface += '# Under [labels], a line such as gla = "Living area" names a column in reports.\n'
    with atomic_file(path) as draft:
        draft.write_text(preface + tomli_w.dumps(given), encoding="utf-8")
