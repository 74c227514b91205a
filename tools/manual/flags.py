"""The reference of the flags: every code, with its wording and its cause."""

from collections.abc import Iterator

from hedona.core.flags import WORDINGS, FlagCode
from tools.manual.markdown import prose, table

INTRODUCTION = """\
# Flags

A flag tells you what to check about a value. The `flags` column lists them for people, separated by `;`. The
[service](../serving.md) also gives their codes, which are never renamed. An entry that cannot be used counts as
not given. Any flag but swapped coordinates keeps a home from `high` confidence.

COLUMN is your own column's name. PICTURE is `photo`, `aerial picture` or `street picture`."""

# Where the report's sentence does not say what sets a flag off.
CAUSES = {
    FlagCode.UNREADABLE: "The cell is no number, date or grade, or is a spreadsheet's error such as `#DIV/0!`.",
    FlagCode.WRONG_UNIT: "Acres in a floor area, another currency, or a unit that cannot be converted to the sales'.",
    FlagCode.IMPOSSIBLE_POSITION: "It is (0, 0), or off the Earth.",
    FlagCode.UNUSABLE_POSITION: "Surroundings could not be measured for lack of one.",
    FlagCode.IMPLAUSIBLE: "In the sales: a floor area or a year of building that no home has.",
    FlagCode.PLACEHOLDER_DATE: "In the sales: a date that stands for none, such as 1 January 1900 or 1970.",
    FlagCode.STRAY_POSITION: "In the sales: it is over 500 km from the rest, and counts as unknown.",
    FlagCode.NOT_GIVEN: "The fact was not given, and was inferred. Of several, the three that matter most are named.",
    FlagCode.NO_MODALITY: "The home lacks coordinates, text or surroundings that nearly every sale had.",
    FlagCode.OUTSIDE_SALES: "It is past the sales' extremes by a quarter of their span, or under half their least.",
    FlagCode.FAR_FROM_SALES: "The nearest sale is over 1 km away, and far further than is usual in this market.",
    FlagCode.FACTS_INFERRED: "More than three facts were not given.",
    FlagCode.COARSE_GEOCODE: "Five or more unlike sales share the point, or it has only two decimals.",
    FlagCode.IMPOSSIBLE_ENTRY: "A count or a size is negative.",
    FlagCode.BUILT_AFTER_DATE: "The year of building is after the date of the value.",
    FlagCode.POSTCODE_CONTRADICTS_PIN: "The position is over 2 km from the sales with that postcode. Check both.",
    FlagCode.PICTURE_NOT_IN_FOLDER: "A path in a column leads to no file, or out of the table's folder and `--photos`.",
    FlagCode.PICTURE_MISSING: "The file is gone.",
    FlagCode.PICTURE_UNREADABLE: "The file is cut short, or is no picture.",
    FlagCode.PICTURE_OVERSIZED: "It is over 80 megapixels or 100 MB.",
    FlagCode.PICTURE_BLANK: "It is of one flat colour.",
    FlagCode.PICTURE_TINY: "A street picture is under 224 px on a side.",
    FlagCode.PICTURE_PLACEHOLDER: "The same file stood for many homes among the sales.",
    FlagCode.NO_CLEAR_VIEW: "Under half of the circle around the home is clear in any scene.",
    FlagCode.STALE_SERIES: "A newer figure is overdue, and the last one was used. Give a newer file with `--series`.",
}


def _row(code: FlagCode) -> tuple[str, str, str]:
    phrase, sentence = WORDINGS[code]
    meaning = CAUSES.get(code) or sentence.format(column="COLUMN", label="COLUMN", picture="picture", modality="data")
    return f"`{phrase.format(column='COLUMN', picture='PICTURE')}`", f"`{code}`", prose(meaning)


def flag_blocks() -> Iterator[str]:
    yield INTRODUCTION
    yield table(["Flag", "Code", "Cause"], map(_row, FlagCode))
