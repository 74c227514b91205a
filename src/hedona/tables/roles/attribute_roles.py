"""The rules for the roles that any number of columns can have. A column gets that of its best rule."""

import re
from collections.abc import Callable

from hedona.tables.findings import UNREADABLE_DATES
from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.cells import count_texts, text_of
from hedona.tables.parsing.grades import detect_scale
from hedona.tables.parsing.picture_paths import PICTURE_PATH
from hedona.tables.parsing.units import words_of
from hedona.tables.roles import evidence
from hedona.tables.roles import place_rules as places
from hedona.tables.roles.column_profile import MOST, NEARLY_ALL, ColumnProfile
from hedona.tables.roles.headers import names_a_property, names_a_record
from hedona.tables.roles.rules import Choice, Rule, TableProfile, best_rule
from hedona.tables.schema import Role
from hedona.text.certificates import MAX_GRADES, holds_grades

_OTHERWISE = Choice(Role.CATEGORY, "holds levels")

_NOT_DATES = "it is named as a date, but cannot be read as one. Write its dates as year-month-day"
_CLERICAL = "it is clerical, and says how the record was filed"
_ONLY_THE_DATE = "it is clerical, and only runs with the date"

_SUFFIX_CHARACTERS = 12  # a file's suffix, with any quotation marks and brackets after it
_MAX_SPELLINGS_OF_CONSTANT = 4
_MAX_CONSTANT_CELLS_TRIED = 20
_MAX_KINDS_OF_CONTACT = 5  # "phone: yes, no, shared" describes the home
_MAX_ROW_NUMBER_PER_ROW = 10  # the table may be a sample of a larger one
_MIN_NUMBERED_GRADES = 3
_MIN_DATES = 5
_MIN_PARCELS = 10
_MIN_ROWS_OF_NAMES = 30  # in fewer rows, a category's cells may all differ

# Prose is long cells, or short phrases that vary more than a category's levels do.
_WORDS_IN_SENTENCE = 8
_WORDS_IN_PHRASE = 2
_MIN_SHARE_WORDY = 0.4
_MIN_SHARE_WORDY_IF_NAMED = 0.3
_MAX_LEVELS_OF_SENTENCES = 8
_MAX_LEVELS_OF_PHRASES = 20
_MIN_PHRASE_VARIETY = 0.3
_MIN_PHRASE_VARIETY_IF_NAMED = 0.05


def _is_picture_path(text: str) -> bool:
    return PICTURE_PATH.search(text[-_SUFFIX_CHARACTERS:]) is not None and "://" not in text


def _is_constant(column: ColumnProfile) -> bool:
    if len(column.counts) > _MAX_SPELLINGS_OF_CONSTANT:
        return False
    distinct = column.cells.unique().head(_MAX_CONSTANT_CELLS_TRIED)
    return len({level_key(text_of(cell)) for cell in distinct}) == 1


def _holds_links(column: ColumnProfile) -> bool:
    return column.share(lambda text: re.match(r"https?://|www\.|\S+@\S+\.\w+$", text)) > MOST


def _holds_phone_numbers(column: ColumnProfile) -> bool:
    return column.hints("contact") and len(column.counts) > _MAX_KINDS_OF_CONTACT


def _numbers_the_rows(column: ColumnProfile) -> bool:
    if not column.hints("index") or column.variety < 1:
        return False
    return column.within(0, _MAX_ROW_NUMBER_PER_ROW * len(column.cells)) and column.share(str.isdigit) == 1


def _is_another_id(column: ColumnProfile) -> bool:
    is_numbering = column.hints("numbering") and column.has_codes
    return column.variety > MOST and (column.meaning.concept == "id" or column.hints("id") or is_numbering)


def _is_named_as_clerical(column: ColumnProfile) -> bool:
    if column.hints("price") or column.hints("amount") or column.hints("deal") or column.hints("index"):
        return False
    return column.hints("clerical") or names_a_record(column.header)


def _is_another_date(column: ColumnProfile) -> bool:
    return column.is_spelt_date and not column.hints("year")


def _holds_unreadable_dates(column: ColumnProfile, table: TableProfile) -> bool:
    """Whether the sales have no dates because those of the column that is named for them cannot be read."""
    if table.headers_of(Role.DATE) or table.headers_of(Role.YEAR) or len(column.counts) < _MIN_DATES:
        return False
    is_named = column.meaning.concept == "date" or (column.hints("date") and column.hints("calendar date"))
    return is_named and not column.is_dated and column.share(lambda text: re.search(r"\d.*\d.*\d", text)) > MOST


def _is_spare_coordinate(column: ColumnProfile) -> bool:
    return any(column.is_named(sense) for sense in ("latitude", "longitude", "northing", "easting"))


def _holds_grades(column: ColumnProfile) -> bool:
    return len(column.counts) <= MAX_GRADES and holds_grades(column.header, column.counts)


def _count_words(text: str) -> float:
    """Chinese has no spaces, and about two characters to a word."""
    words = re.findall(r"[^\W\d_]{2,}", text)
    chinese_characters = re.findall(r"[\u3400-\u9fff]", text)
    return len(words) + len(chinese_characters) / 2


def _share_with_words(column: ColumnProfile, words: int) -> float:
    """The share of cells with at least so many words. Numbers with their units and wordings are not prose."""
    if column.is_numeric or column.compound_parts:
        return 0.0
    return column.share(lambda text: _count_words(text) >= words)


def _mentions_text(column: ColumnProfile) -> bool:
    return column.hints("text") or column.meaning.concept == "description"


def _holds_sentences(column: ColumnProfile) -> bool:
    if len(column.counts) <= _MAX_LEVELS_OF_SENTENCES:
        return False
    return _share_with_words(column, _WORDS_IN_SENTENCE) > _MIN_SHARE_WORDY


def _is_named_text(column: ColumnProfile) -> bool:
    if not _mentions_text(column):
        return False
    is_varied = column.variety > _MIN_PHRASE_VARIETY_IF_NAMED or column.meaning.concept == "description"
    return is_varied and _share_with_words(column, _WORDS_IN_PHRASE) > _MIN_SHARE_WORDY_IF_NAMED


def _holds_varied_phrases(column: ColumnProfile) -> bool:
    if column.hints("district"):
        return False
    is_varied = column.variety > _MIN_PHRASE_VARIETY and len(column.counts) > _MAX_LEVELS_OF_PHRASES
    return is_varied and _share_with_words(column, _WORDS_IN_PHRASE) > _MIN_SHARE_WORDY


def _mentions_grade(column: ColumnProfile) -> bool:
    return column.hints("grade") and not column.hints("not a grade") and not column.hints("deal")


def _is_numbered_grade(column: ColumnProfile) -> bool:
    if not _mentions_grade(column) or not column.is_numeric or column.hints("code") or column.is_yes_no:
        return False
    return _MIN_NUMBERED_GRADES <= len(column.counts) <= MAX_GRADES


def _holds_worded_grades(column: ColumnProfile) -> bool:
    """The sample is tried first, since it rules out most columns."""
    named = _mentions_grade(column)
    if len(column.counts) > MAX_GRADES or column.hints("deal") or not detect_scale(column.counts, named=named):
        return False
    return detect_scale(count_texts(column.cells), named=named) is not None


def _holds_parcels(column: ColumnProfile) -> bool:
    return names_a_property(column.header) and len(column.counts) >= _MIN_PARCELS and not column.meaning.misspelt


def _is_green_measure(column: ColumnProfile) -> bool:
    return column.hints("green") and column.holds_quantities


def _is_district(column: ColumnProfile) -> bool:
    """Under "ward" or "ward code" numbers name districts. Under "distance to town" they do not."""
    if not column.hints("district") or column.hints("grade") or column.is_yes_no:
        return False
    if not column.is_numeric:
        return True
    is_named_as_code = column.hints("code") or column.hints("numbered district") or " " not in words_of(column.header)
    return is_named_as_code and column.share(str.isdigit) > NEARLY_ALL


def _names_zones(column: ColumnProfile) -> bool:
    return column.hints("bare area") and column.number_share < 0.5 and not column.compound_parts


def _holds_names_or_codes(column: ColumnProfile) -> bool:
    if column.variety <= NEARLY_ALL or column.size < _MIN_ROWS_OF_NAMES:
        return False
    return not column.compound_parts or column.has_distinct_codes


def _left_out(name: str, score: int, test: Callable[[ColumnProfile], bool], why: str) -> Rule:
    return Rule(name, Role.IGNORE, score, test, note=why)


def _always(_: ColumnProfile) -> bool:
    return True


RULES: tuple[Rule, ...] = (
    Rule("holds picture paths", Role.PICTURE, 200, lambda column: column.share(_is_picture_path) > MOST),
    _left_out("empty", 190, lambda column: not column.counts, "it is empty"),
    _left_out("constant", 180, _is_constant, "it has one value throughout"),
    _left_out("holds links", 170, _holds_links, "it holds web or mail addresses"),
    _left_out("mentions a phone", 160, _holds_phone_numbers, "it holds phone numbers"),
    _left_out("row numbers", 150, _numbers_the_rows, "it numbers the rows"),
    Rule("mentions a house number", Role.HOUSE, 149, _always, when=places.is_house_number),
    Rule("adds to the house number", Role.HOUSE, 148, _always, when=places.is_house_suffix),
    Rule("mentions a flat's number", Role.FLAT, 147, _always, when=places.is_flat_number),
    Rule("mentions a block", Role.DISTRICT, 146, _always, when=places.is_block),
    Rule("mentions a lot's number", Role.PROPERTY_ID, 145, _always, when=places.is_lot_number),
    Rule("another lot", Role.IGNORE, 144, _always, when=places.is_further_lot_number, note="it numbers a further lot"),
    Rule("mentions a parcel", Role.PROPERTY_ID, 143, _holds_parcels),
    Rule("street code", Role.IGNORE, 142, _always, when=places.is_street_code, note="it repeats the street's name"),
    _left_out("another id", 140, _is_another_id, "it is another id"),
    Rule(UNREADABLE_DATES, Role.IGNORE, 135, _always, when=_holds_unreadable_dates, note=_NOT_DATES),
    _left_out("another date", 130, _is_another_date, "it is not the date of sale"),
    _left_out("spare coordinate", 120, _is_spare_coordinate, "it is a coordinate without its pair, or a second one"),
    _left_out("clerical", 118, _is_named_as_clerical, _CLERICAL),
    Rule("runs with the date", Role.IGNORE, 116, _always, when=evidence.runs_with_date, note=_ONLY_THE_DATE),
    Rule("serial numbers", Role.IGNORE, 114, _always, when=evidence.is_serial_number, note=_CLERICAL),
    Rule("holds a scheme's grades", Role.CERTIFICATE, 110, _holds_grades),
    Rule("holds ordered grades", Role.GRADE, 108, _holds_worded_grades),
    Rule("mentions a grade", Role.GRADE, 107, _is_numbered_grade),
    Rule("mentions a postcode", Role.POSTCODE, 106, places.is_postcode),
    Rule("holds postcodes", Role.POSTCODE, 105, places.holds_postcodes),
    Rule("holds addresses", Role.ADDRESS, 104, places.holds_addresses, when=places.has_the_house_numbers),
    Rule("mentions a street", Role.STREET, 103, places.holds_street_names),
    Rule("adds to the street's name", Role.STREET, 102, _always, when=places.is_part_of_street_name),
    Rule("dates as years", Role.NUMBER, 100, lambda column: column.is_spelt_date),
    Rule("holds sentences", Role.TEXT, 90, _holds_sentences),
    Rule("mentions text", Role.TEXT, 85, _is_named_text),
    Rule("holds varied phrases", Role.TEXT, 80, _holds_varied_phrases),
    Rule("mentions the deal", Role.DEAL, 60, lambda column: column.hints("deal")),
    Rule("mentions greenery", Role.GREEN, 50, _is_green_measure),
    Rule("mentions a district", Role.DISTRICT, 40, _is_district),
    Rule("numbers zones", Role.DISTRICT, 38, _always, when=evidence.numbers_zones),
    Rule("names zones", Role.DISTRICT, 36, _names_zones),
    Rule("holds numbers", Role.NUMBER, 30, lambda column: column.holds_quantities),
    _left_out("names or codes", 20, _holds_names_or_codes, "nearly every cell differs, as a name or a code does"),
    Rule("numbers among words", Role.COMPOUND, 10, lambda column: bool(column.compound_parts)),
)


def choose_attribute_role(column: ColumnProfile, table: TableProfile) -> Choice:
    """The role of a column that won none of the single ones."""
    rule = best_rule(RULES, column, table)
    return _OTHERWISE if rule is None else rule.choice
