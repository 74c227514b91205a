"""What the user said about a table, in flags or in a file of roles. Flags win."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.files.atomic import atomic_file
from hedona.tables.parsing.dates import ORDERS
from hedona.tables.schema import SINGLE_ROLES, Role, Schema

_MARKS = {"point": ".", ".": ".", "comma": ",", ",": ","}
_SINGLE_FLAGS = (Role.PRICE, Role.ID, Role.DATE, Role.LATITUDE, Role.LONGITUDE, Role.AREA)
_REPEATED_FLAGS = (Role.NUMBER, Role.CATEGORY, Role.TEXT, Role.PICTURE, Role.CERTIFICATE, Role.IGNORE)


@dataclass(frozen=True)
class Overrides:
    roles: dict[str, Role]  # by the column's name as the user typed it
    decimal: str | None
    date_order: str | None


def read_overrides(inputs: TableInputs) -> Overrides:
    named = [(name, role) for role in _SINGLE_FLAGS if (name := getattr(inputs, role)) is not None]
    named += [(name, role) for role in _REPEATED_FLAGS for name in getattr(inputs, role)]
    roles = dict(named)
    for name, role in named:
        if roles[name] is not role:
            raise HedonaError(f"Column '{name}' is named by both --{role} and --{roles[name]}. Choose one.")
    filed, settings = _read_file(inputs.roles) if inputs.roles else ({}, {})
    taken = SINGLE_ROLES.intersection(roles.values())
    roles = {name: role for name, role in filed.items() if role not in taken} | roles
    decimal, order = inputs.decimal or settings.get("decimal"), inputs.date_order or settings.get("date_order")
    if decimal not in (None, *_MARKS):
        raise HedonaError(f"--decimal takes point or comma, not '{decimal}'.")
    if order not in (None, *ORDERS):
        raise HedonaError(f"--date-order takes dmy, mdy or ymd, not '{order}'.")
    return Overrides(roles, _MARKS.get(decimal or ""), order)


def _read_file(path: Path) -> tuple[dict[str, Role], dict[str, Any]]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise HedonaError(f"The roles in {path} cannot be read: {error}") from error
    columns = settings.pop("columns", {})
    if settings.keys() - {"decimal", "date_order"} or not isinstance(columns, dict):
        raise HedonaError(f"{path} may hold decimal, date_order and a [columns] table. `hedona inspect -o` writes one.")
    for name, role in columns.items():
        if role not in list(Role):
            raise HedonaError(f"{path} gives '{name}' the role '{role}'. The roles are: {', '.join(Role)}.")
    return {name: Role(role) for name, role in columns.items()}, settings


def write_roles(schema: Schema, inputs: TableInputs, path: Path) -> None:
    import tomli_w

    given = read_overrides(inputs)
    settings = {"decimal": given.decimal, "date_order": given.date_order, "columns": schema.roles}
    preface = f"# Edit, then pass with --roles. A role is one of:\n# {', '.join(Role)}\n"
    with atomic_file(path) as draft:
        draft.write_text(preface + tomli_w.dumps({k: v for k, v in settings.items() if v}), encoding="utf-8")
