"""Finding a model's columns in a table that spells them differently."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.core.spelling import spell
from hedona.tables.roles.headers import bare_key, header_key, meaning_of
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.roles.vocabulary import NAMES
from hedona.tables.schema import SINGLE_ROLES, TIME_ROLES, Field, Role, Schema

_OPTIONAL = TIME_ROLES | {Role.ID, Role.PRICE, Role.DEAL, Role.PICTURE, Role.IGNORE}
_MIN_SIMILARITY = 0.5  # of a header that is offered in place of a missing one
_MAX_HEADERS_LISTED = 40


def _nearest(name: str, headers: Sequence[str]) -> str | None:
    by_key = {header_key(header): header for header in headers}
    close = get_close_matches(header_key(name), by_key, n=1, cutoff=_MIN_SIMILARITY)
    return by_key[close[0]] if close else None


def find_column(name: str, headers: Sequence[str]) -> str:
    """The header that a user means by `name`: as typed, or without case and spacing, or without units too."""
    for key in (str, header_key, bare_key):
        sought = key(name)
        found = [header for header in headers if key(header) == sought]
        if sought and len(found) == 1:
            return found[0]
    nearest = _nearest(name, headers)
    if nearest:
        raise HedonaError(f"There is no column '{name}'. Did you mean '{nearest}'?")
    raise HedonaError(f"There is no column '{name}'. The columns are: {', '.join(headers[:_MAX_HEADERS_LISTED])}.")


def _concept(header: str) -> str:
    meaning = meaning_of(header)
    return meaning.concept if meaning.is_exact else ""


def _role_or_concept(field: Field) -> str:
    if field.role is Role.IGNORE:
        return ""
    return field.role if field.role in SINGLE_ROLES else _concept(field.header)


# A field matches a header where these give both the same key. The strictest come first.
_KEYS: tuple[tuple[Callable[[Field], str], Callable[[str], str]], ...] = (
    (lambda field: header_key(field.header), header_key),
    (lambda field: bare_key(field.header), bare_key),
    (_role_or_concept, _concept),
)


def match_columns(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> dict[str, str]:
    """For each of the schema's headers, the table's: the same name, another spelling or unit, or a translation."""
    matches = {}
    for name, role in read_overrides(inputs).roles.items():
        if role in schema.singles and name != schema.singles[role].header:
            matches[schema.singles[role].header] = find_column(name, headers)
    free = set(headers) - set(matches.values())
    for field in schema.fields:
        if field.header in free:
            matches.setdefault(field.header, field.header)
    for key_of_field, key_of_header in _KEYS:
        free -= set(matches.values())
        if not free:
            break
        wanted = {field.header: key_of_field(field) for field in schema.fields if field.header not in matches}
        for header, key in wanted.items():
            found = [other for other in free if key and key_of_header(other) == key]
            if len(found) == 1 and list(wanted.values()).count(key) == 1:
                matches[header] = found[0]
    return matches


def id_header(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> str | None:
    """The table's own id column, which the sales need not have had."""
    matches = match_columns(schema, headers, inputs)
    return matches.get(schema.id_column or "") or spare_header(Role.ID, headers, matches, inputs)


def spare_header(role: Role, headers: Sequence[str], matches: dict[str, str], inputs: TableInputs) -> str | None:
    """A column with the role that is none of the schema's."""
    named = getattr(inputs, role, None)
    if named is not None:
        return find_column(named, headers)
    spare = [header for header in headers if _concept(header) == role and header not in matches.values()]
    senses = list(NAMES[role])
    return min(spare, key=lambda header: senses.index(meaning_of(header).sense), default=None)


def refuse_missing(schema: Schema, headers: Sequence[str], matches: dict[str, str], priced: bool) -> None:
    """Stop if the table lacks a column that the model needs, and name the nearest that it has."""
    optional = _OPTIONAL - {Role.PRICE} if priced else _OPTIONAL
    missing = [field.header for field in schema.fields if field.header not in matches and field.role not in optional]
    if not missing:
        return
    spare = [header for header in headers if header not in matches.values()]
    named = []
    for name in missing:
        nearest = _nearest(name, spare)
        named.append(f"'{name}' (is it '{nearest}'?)" if nearest else f"'{name}'")
    raise HedonaError(
        f"The table lacks {'a column' if len(missing) == 1 else 'columns'} that the model needs: {', '.join(named)}. "
        f"Rename yours, or pass {spell('ignore', 'COL')} to treat one as unknown."
    )
