"""Finding a model's columns in a table that spells them differently."""

from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches

from hedona.core.errors import HedonaError
from hedona.core.options.table import TableInputs
from hedona.tables.roles.headers import bare_key, header_key, is_floor_area, meaning_of, names_a_property
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.roles.vocabulary import NAMES
from hedona.tables.schema import SINGLE_ROLES, Field, Role, Schema

_MIN_SIMILARITY = 0.5  # of a header that is offered in place of a missing one
_MIN_SIMILARITY_OF_LOOKALIKE = 0.8  # of one that stops the run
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


def _parcel(header: str) -> str:
    return "parcel" if names_a_property(header) else ""


# A field matches a header where these give both the same key. The strictest come first.
_KEYS: tuple[tuple[Callable[[Field], str], Callable[[str], str]], ...] = (
    (lambda field: header_key(field.header), header_key),
    (lambda field: bare_key(field.header), bare_key),
    (lambda field: _parcel(field.header) if field.role in (Role.ID, Role.PROPERTY_ID) else "", _parcel),
    (_role_or_concept, _concept),
)


def _named_key(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> dict[str, str]:
    """The user's names for a key of several columns, in the order of the sales', unless they are the sales' own."""
    if len(inputs.id) < 2:
        return {}
    named = [find_column(name, headers) for name in inputs.id]
    are_the_same = set(map(header_key, named)) == set(map(header_key, schema.property_key))
    return {} if are_the_same else dict(zip(schema.property_key, named, strict=True))


def match_columns(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> dict[str, str]:
    """For each of the schema's headers, the table's: the same name, another spelling or unit, or a translation."""
    matches = {}
    for name, role in read_overrides(inputs).roles.items():
        if role in schema.singles and name != schema.singles[role].header:
            matches[schema.singles[role].header] = find_column(name, headers)
    if len(inputs.id) == len(schema.property_key):
        matches |= _named_key(schema, headers, inputs)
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


def id_header(
    schema: Schema, headers: Sequence[str], inputs: TableInputs, matches: Mapping[str, str] | None = None
) -> str | None:
    """The table's own id column, which the sales need not have had. The parts of a longer key are not one."""
    if inputs.id:
        return find_column(inputs.id[0], headers) if len(inputs.id) == 1 else None
    if matches is None:
        matches = match_columns(schema, headers, inputs)
    return matches.get(schema.id_column or "") or _likeliest_spare(Role.ID, headers, matches)


def id_headers(schema: Schema, headers: Sequence[str], inputs: TableInputs) -> list[str]:
    """The table's columns that identify its rows: those that the user named, its id, or else the parts of the key."""
    if inputs.id:
        return [find_column(name, headers) for name in inputs.id]
    matches = match_columns(schema, headers, inputs)
    own_id = id_header(schema, headers, inputs, matches)
    if own_id:
        return [own_id]
    present = [header for header in schema.property_key if header in matches]
    roles = {schema.field(header).role for header in present}
    reaches_a_home = not roles.isdisjoint({Role.PROPERTY_ID, Role.HOUSE, Role.ADDRESS})
    return [matches[header] for header in present] if reaches_a_home else []


def spare_header(role: Role, headers: Sequence[str], matches: dict[str, str], inputs: TableInputs) -> str | None:
    """A column with the role that is none of the schema's."""
    named = getattr(inputs, role, None)
    if named is not None:
        return find_column(named, headers)
    return _likeliest_spare(role, headers, matches)


def _likeliest_spare(role: Role, headers: Sequence[str], matches: Mapping[str, str]) -> str | None:
    spare = [header for header in headers if _concept(header) == role and header not in matches.values()]
    senses = list(NAMES[role])
    return min(spare, key=lambda header: senses.index(meaning_of(header).sense), default=None)


def lookalike(missing: str, spare: Sequence[str]) -> str | None:
    """The spare header that is probably the `missing` one under another name."""
    alike = [header for header in spare if _looks_like(missing, header)]
    return _nearest(missing, alike) or next(iter(alike), None)


def _looks_like(missing: str, other: str) -> bool:
    if _concept(missing) and _concept(other):
        return _concept(missing) == _concept(other)
    concept = meaning_of(missing).concept
    if (concept and concept == meaning_of(other).concept) or (is_floor_area(missing) and is_floor_area(other)):
        return True
    similarity = SequenceMatcher(None, header_key(missing), header_key(other)).ratio()
    return similarity >= _MIN_SIMILARITY_OF_LOOKALIKE
