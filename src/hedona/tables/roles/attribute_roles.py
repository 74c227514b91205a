"""The rules for the roles that any number of columns can have. A column gets that of its best rule."""

import re
from collections.abc import Callable

from hedona.tables.parsing.categories import level_key
from hedona.tables.parsing.cells import text_of
from hedona.tables.parsing.picture_paths import PICTURE_PATH
from hedona.tables.parsing.units import words_of
from hedona.tables.roles.column_profile import MOST, NEARLY_ALL, ColumnProfile
from hedona.tables.roles.rules import Choice, Rule, TableProfile, best_rule
from hedona.tables.schema import Role
from hedona.text.certificates import MAX_GRADES, detect_scheme

_OTHERWISE = Choice(Role.CATEGORY, "holds levels")

_SUFFIX_CHARACTERS = 12  # a file's suffix, with any quotation marks and brackets after it
_MAX_SPELLINGS_OF_CONSTANT = 4
_MAX_CONSTANT_CELLS_TRIED = 20
_MAX_KINDS_OF_CONTACT = 5  # "phone: yes, no, shared" describes the home
_MAX_ROW_NUMBER_PER_ROW = 10  # the table may be a sample of a larger one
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
    return column.variety > MOST and (column.meaning.concept == "id" or column.hints("id"))


def _is_another_date(column: ColumnProfile) -> bool:
    return column.is_spelt_date and not column.hints("year")


def _is_spare_coordinate(column: ColumnProfile) -> bool:
    return any(column.is_named(sense) for sense in ("latitude", "longitude", "northing", "easting"))


def _holds_grades(column: ColumnProfile) -> bool:
    return len(column.counts) <= MAX_GRADES and detect_scheme(column.header, column.counts) is not None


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


def _is_postcode(column: ColumnProfile) -> bool:
    if column.meaning.concept != "postcode" and not column.hints("postcode"):
        return False
    if column.hints("typical") or column.hints("price"):  # such as "median price in zip"
        return False
    return column.share(lambda text: not re.search(r"[.,]\d*[1-9]", text)) > NEARLY_ALL


def _is_green_measure(column: ColumnProfile) -> bool:
    return column.hints("green") and column.holds_quantities


def _is_district(column: ColumnProfile) -> bool:
    """Under "ward" or "ward code" numbers name districts. Under "distance to town" they do not."""
    if not column.hints("district") or column.is_yes_no:
        return False
    if not column.is_numeric:
        return True
    is_named_as_code = column.hints("code") or " " not in words_of(column.header)
    return is_named_as_code and column.share(str.isdigit) > NEARLY_ALL


def _holds_names_or_codes(column: ColumnProfile) -> bool:
    if column.variety <= NEARLY_ALL or column.size < _MIN_ROWS_OF_NAMES:
        return False
    return not column.compound_parts or column.has_distinct_codes


def _left_out(name: str, score: int, test: Callable[[ColumnProfile], bool], why: str) -> Rule:
    return Rule(name, Role.IGNORE, score, test, note=why)


RULES: tuple[Rule, ...] = (
    Rule("holds picture paths", Role.PICTURE, 200, lambda column: column.share(_is_picture_path) > MOST),
    _left_out("empty", 190, lambda column: not column.counts, "it is empty"),
    _left_out("constant", 180, _is_constant, "it has one value throughout"),
    _left_out("holds links", 170, _holds_links, "it holds web or mail addresses"),
    _left_out("mentions a phone", 160, _holds_phone_numbers, "it holds phone numbers"),
    _left_out("row numbers", 150, _numbers_the_rows, "it numbers the rows"),
    _left_out("another id", 140, _is_another_id, "it is another id"),
    _left_out("another date", 130, _is_another_date, "it is not the date of sale"),
    _left_out("spare coordinate", 120, _is_spare_coordinate, "it is a coordinate without its pair, or a second one"),
    Rule("holds a scheme's grades", Role.CERTIFICATE, 110, _holds_grades),
    Rule("dates as years", Role.NUMBER, 100, lambda column: column.is_spelt_date),
    Rule("holds sentences", Role.TEXT, 90, _holds_sentences),
    Rule("mentions text", Role.TEXT, 85, _is_named_text),
    Rule("holds varied phrases", Role.TEXT, 80, _holds_varied_phrases),
    Rule("mentions a postcode", Role.POSTCODE, 70, _is_postcode),
    Rule("mentions the deal", Role.DEAL, 60, lambda column: column.hints("deal")),
    Rule("mentions greenery", Role.GREEN, 50, _is_green_measure),
    Rule("mentions a district", Role.DISTRICT, 40, _is_district),
    Rule("holds numbers", Role.NUMBER, 30, lambda column: column.holds_quantities),
    _left_out("names or codes", 20, _holds_names_or_codes, "nearly every cell differs, as a name or a code does"),
    Rule("numbers among words", Role.COMPOUND, 10, lambda column: bool(column.compound_parts)),
)


def choose_attribute_role(column: ColumnProfile, table: TableProfile) -> Choice:
    """The role of a column that won none of the single ones."""
    rule = best_rule(RULES, column, table)
    return _OTHERWISE if rule is None else rule.choice
