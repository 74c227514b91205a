"""What green is worth: premiums with intervals, what-ifs, and screens of listings."""

from hedona.studies.green.study import ASSUMPTIONS, GreenStudy, green_premiums

__all__ = ["ASSUMPTIONS", "GreenStudy", "green_premiums"]
