"""Flags: what a user should check about a home's value. Programs read the code, and people one of its wordings."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from hedona.core.arrays import Array, Bools

SEPARATOR = "; "
PICTURE_NOUNS = {"photos": "photo", "aerial": "aerial picture", "street": "street picture"}


class FlagCode(StrEnum):
    """The kinds of flag. Programs rely on these codes, so a code is never renamed."""

    EMPTY_ROW = "empty_row"
    UNREADABLE = "unreadable"
    WRONG_UNIT = "wrong_unit"
    SWAPPED_COORDINATES = "swapped_coordinates"
    IMPOSSIBLE_POSITION = "impossible_position"
    UNUSABLE_POSITION = "unusable_position"
    IMPLAUSIBLE = "implausible"
    PLACEHOLDER_DATE = "placeholder_date"
    STRAY_POSITION = "stray_position"

    NOT_GIVEN = "not_given"
    NO_MODALITY = "no_modality"
    UNSEEN_LEVEL = "unseen_level"
    OUTSIDE_SALES = "outside_sales"
    FAR_FROM_SALES = "far_from_sales"
    DATE_OUTSIDE_SALES = "date_outside_sales"
    FACTS_INFERRED = "facts_inferred"
    COARSE_GEOCODE = "coarse_geocode"
    IMPOSSIBLE_ENTRY = "impossible_entry"
    BUILT_AFTER_DATE = "built_after_date"
    POSTCODE_CONTRADICTS_PIN = "postcode_contradicts_pin"
    UNUSABLE_EARLIER_PRICE = "unusable_earlier_price"

    NO_PHOTOS = "no_photos"
    NO_PICTURE = "no_picture"
    PICTURE_NOT_IN_FOLDER = "picture_not_in_folder"
    PICTURE_MISSING = "picture_missing"
    PICTURE_UNREADABLE = "picture_unreadable"
    PICTURE_OVERSIZED = "picture_oversized"
    PICTURE_BLANK = "picture_blank"
    PICTURE_BLURRED = "picture_blurred"
    PICTURE_TINY = "picture_tiny"
    PICTURE_PLACEHOLDER = "picture_placeholder"
    PICTURE_LOGO = "picture_logo"
    PICTURE_PLAN = "picture_plan"
    PICTURE_MAP = "picture_map"
    PICTURE_DOCUMENT = "picture_document"
    PICTURE_PET = "picture_pet"
    PICTURE_PERSON = "picture_person"
    PICTURE_NO_BUILDING = "picture_no_building"

    OUTSIDE_RASTER = "outside_raster"
    NO_CLEAR_VIEW = "no_clear_view"
    OUTSIDE_MAP = "outside_map"
    BEFORE_SERIES = "before_series"
    STALE_SERIES = "stale_series"


# These tell of a slip that was put right, so a value with no other flag can still have high confidence.
HARMLESS = frozenset({FlagCode.SWAPPED_COORDINATES})


class Wording(NamedTuple):
    """A flag as a phrase for a table and as a sentence for a report.

    `{column}` stands for the flag's column, `{label}` for that column's readable name, `{picture}` for the noun of a
    kind of picture, and `{modality}` for a modality in words.
    """

    phrase: str
    sentence: str


_WIDER = "The range allows for that."

WORDINGS = {
    FlagCode.EMPTY_ROW: Wording(
        "nothing readable in the row", "Nothing in this row could be read, so it has no value."
    ),
    FlagCode.UNREADABLE: Wording("unreadable {column}", "{label}: the entry could not be read, and was left out."),
    FlagCode.WRONG_UNIT: Wording(
        "wrong unit in {column}", "{label}: the entry is in a unit of another kind, and was left out."
    ),
    FlagCode.SWAPPED_COORDINATES: Wording(
        "latitude and longitude were swapped", "Latitude and longitude were the wrong way round, and were swapped."
    ),
    FlagCode.IMPOSSIBLE_POSITION: Wording("position is not a real place", "Position is not a real place."),
    FlagCode.UNUSABLE_POSITION: Wording("no usable position", "No usable position."),
    FlagCode.IMPLAUSIBLE: Wording("implausible {column}", "{label}: no home has such an entry, so it was left out."),
    FlagCode.PLACEHOLDER_DATE: Wording("placeholder in {column}", "{label}: this is no real date, and was left out."),
    FlagCode.STRAY_POSITION: Wording(
        "position far from all the others", "The position lies far from all the other sales, and was left out."
    ),
    FlagCode.NOT_GIVEN: Wording("no {column}", "{label}: not given. " + _WIDER),
    FlagCode.NO_MODALITY: Wording("no {column}", "The home was valued with no {modality}. " + _WIDER),
    FlagCode.UNSEEN_LEVEL: Wording(
        "unseen {column}", "{label}: no recorded sale has this entry, so its effect is unknown."
    ),
    FlagCode.OUTSIDE_SALES: Wording(
        "{column} far outside the sales", "{label}: this lies well outside anything that was sold. Check the entry."
    ),
    FlagCode.FAR_FROM_SALES: Wording(
        "far from any sale", "No recorded sale lies near this home, so the value rests on other neighbourhoods."
    ),
    FlagCode.DATE_OUTSIDE_SALES: Wording(
        "date far outside the sales",
        "The valuation date is over a year from the sales, and the market may have moved.",
    ),
    FlagCode.FACTS_INFERRED: Wording(
        "many facts inferred", "Many facts were not given, and were inferred from like sales. " + _WIDER
    ),
    FlagCode.COARSE_GEOCODE: Wording(
        "coarse geocode", "The position marks an area, and not this home's own address. " + _WIDER
    ),
    FlagCode.IMPOSSIBLE_ENTRY: Wording("impossible {column}", "{label}: the entry cannot be true, and was left out."),
    FlagCode.BUILT_AFTER_DATE: Wording(
        "{column} is after the date", "{label}: this is after the valuation date. Check the entry and the date."
    ),
    FlagCode.POSTCODE_CONTRADICTS_PIN: Wording(
        "{column} contradicts the position", "{label}: the sales with this code lie far from the position. Check both."
    ),
    FlagCode.UNUSABLE_EARLIER_PRICE: Wording(
        "earlier price not used",
        "The earlier price was not used: its date is missing, is long before the sales, or is not before this date.",
    ),
    FlagCode.NO_PHOTOS: Wording("no photos", "The home was valued with no photos. " + _WIDER),
    FlagCode.NO_PICTURE: Wording("no {picture}", "The home was valued with no {picture}. " + _WIDER),
    FlagCode.PICTURE_NOT_IN_FOLDER: Wording("a picture is not in its folder", "A picture is not in its folder."),
    FlagCode.PICTURE_MISSING: Wording("missing {picture}", "One {picture} was left out as missing."),
    FlagCode.PICTURE_UNREADABLE: Wording("unreadable {picture}", "One {picture} was left out as unreadable."),
    FlagCode.PICTURE_OVERSIZED: Wording("oversized {picture}", "One {picture} was left out as oversized."),
    FlagCode.PICTURE_BLANK: Wording("blank {picture}", "One {picture} was left out as blank."),
    FlagCode.PICTURE_BLURRED: Wording("blurred {picture}", "One {picture} was left out as blurred."),
    FlagCode.PICTURE_TINY: Wording("tiny {picture}", "One {picture} was left out as too small."),
    FlagCode.PICTURE_PLACEHOLDER: Wording("placeholder {picture}", "One {picture} was left out as a placeholder."),
    FlagCode.PICTURE_LOGO: Wording("logo left out", "A picture was left out as a logo."),
    FlagCode.PICTURE_PLAN: Wording("plan left out", "A picture was left out as a plan."),
    FlagCode.PICTURE_MAP: Wording("map left out", "A picture was left out as a map."),
    FlagCode.PICTURE_DOCUMENT: Wording("document left out", "A picture was left out as a document."),
    FlagCode.PICTURE_PET: Wording("photo of a pet left out", "A photo was left out as showing a pet."),
    FlagCode.PICTURE_PERSON: Wording("photo of a person left out", "A photo was left out as showing a person."),
    FlagCode.PICTURE_NO_BUILDING: Wording(
        "photo without the building left out", "A photo was left out as not showing the building."
    ),
    FlagCode.OUTSIDE_RASTER: Wording(
        "outside the raster", "The satellite scenes do not reach this home, so its greenery and heat are unknown."
    ),
    FlagCode.NO_CLEAR_VIEW: Wording("cloud or no data in the raster", "Cloud or no data in the raster."),
    FlagCode.OUTSIDE_MAP: Wording(
        "outside the mapped places", "The maps of parks, schools and stops do not reach this home."
    ),
    FlagCode.BEFORE_SERIES: Wording("before the series begins", "The valuation date is before the series begins."),
    FlagCode.STALE_SERIES: Wording("series out of date", "The series is out of date at the valuation date."),
}


class Flag(NamedTuple):
    """One thing to check. `column` is the user's column or the modality that it concerns, if there is one."""

    code: FlagCode
    column: str = ""

    @property
    def phrase(self) -> str:
        """The flag as it stands in the `flags` column. A header cannot bring the separator into it."""
        column = self.column.replace(";", ",")
        return WORDINGS[self.code].phrase.format(column=column, picture=PICTURE_NOUNS.get(self.column))

    def sentence(self, label: Callable[[str], str] = str) -> str:
        """The flag as a client reads it. `label` turns a header into words."""
        picture = PICTURE_NOUNS.get(self.column)
        # "No photos" is said as it is, but "no aerial" and "no street" need their noun.
        modality = picture if picture and self.column != "photos" else self.column
        modality = "description" if modality == "text" else modality
        names = {"column": self.column, "label": label(self.column), "picture": picture, "modality": modality}
        return WORDINGS[self.code].sentence.format_map(names)


def joined_phrases(flags: Mapping[Flag, Bools], size: int) -> Array:
    """For each of `size` homes, the phrases of its flags in alphabetical order, as one text."""
    joined = np.full(size, "", object)
    for flag in sorted(flags, key=lambda flag: flag.phrase):
        applies = flags[flag]
        if applies.any():
            joined[applies] += np.where(joined[applies] == "", flag.phrase, SEPARATOR + flag.phrase)
    return joined
