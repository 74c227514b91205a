"""Finding a model's columns in a table that spells them differently."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.tables.roles.headers import bare_key, header_key, meaning_of
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.schema import SINGLE_ROLES, TIME_ROLES, Field, Role, Schema

_OPTIONAL = TIME_ROLES | {Role.ID, Role.PRICE, Role.DEAL, Role.PICTURE, Role.IGNORE}


def _nearest(name: str, headers: Sequence[str], cutoff: float = 0.5) -> str | None:
    keys = {header_key(header): header for header in headers}
    return next((keys[key] for key in get_close_matches(header_key(name), keys, 1, cutoff)), None)


def find_column(name: str, headers: Sequence[str]) -> str:
    """The header that a user means by `name`."""
    for key in (str, header_key, bare_key):
        found = [header for header in headers if key(header) == key(name) != ""]
        if len(found) == 1:
            return found[0]
    nearest = _nearest(name, headers)
    advice = f"Did you mean '{nearest}'?" if nearest else f"The columns are: {', '.join(headers[:40])}."
    raise HedonaError(f"There is no column '{name}'. {advice}")


def _concept(header: str) -> str:
    meaning = meaning_of(header)
    return meaning.concept if meaning.is_exact else ""


def _role_or_concept(field: Field) -> str:
    return "" if field.role is Role.IGNORE else field.role if field.role in SINGLE_ROLES else _concept(field.header)


def match_columns(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> dict[str, str]:
    """For each of the schema's headers, the table's: the same name, another spelling or unit, or a translation."""
    matches = {}
    for name, role in read_overrides(inputs).roles.items():
        if role in schema.singles and name != schema.singles[role].header:
            matches[schema.singles[role].header] = find_column(name, headers)
    free = set(headers) - set(matches.values())
    matches |= {field.header: field.header for field in schema.fields if field.header in free - matches.keys()}
    keys: tuple[Callable[[str], str], ...] = (header_key, bare_key, _concept)
    for key in keys:
        free -= set(matches.values())
        if not free:
            break
        wanted = {
            field.header: _role_or_concept(field) if key is _concept else key(field.header)
            for field in schema.fields
            if field.header not in matches
        }
        for header, sought in wanted.items():
            found = [other for other in free if sought and key(other) == sought]
            if len(found) == 1 and list(wanted.values()).count(sought) == 1:
                matches[header] = found[0]
    return matches


def id_header(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> str | None:
    """The table's own id column, which the sales need not have had."""
    matches = match_columns(schema, headers, inputs)
    return matches.get(schema.id_column or "") or spare_header(Role.ID, headers, matches, inputs)


def spare_header(role: Role, headers: Sequence[str], matches: dict[str, str], inputs: TableInputs) -> str | None:
    """A column with the role that is none of the schema's."""
    if (name := getattr(inputs, role, None)) is not None:
        return find_column(name, headers)
    spare = [header for header in headers if _concept(header) == role and header not in matches.values()]
    return min(spare, key=lambda header: meaning_of(header).rank, default=None)


def refuse_missing(schema: Schema, headers: Sequence[str], matches: dict[str, str], priced: bool) -> None:
    optional = _OPTIONAL - {Role.PRICE} if priced else _OPTIONAL
    missing = [field.header for field in schema.fields if field.header not in matches and field.role not in optional]
    if not missing:
        return
    spare = [header for header in headers if header not in matches.values()]
    named = [f"'{name}'" + (f" (is it '{near}'?)" if (near := _nearest(name, spare)) else "") for name in missing]
    raise HedonaError(
        f"The table lacks {'a column' if len(missing) == 1 else 'columns'} that the model needs: {', '.join(named)}. "
        "Rename yours, or pass --ignore COL to treat one as unknown."
    )
