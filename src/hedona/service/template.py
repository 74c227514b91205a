"""A blank workbook to fill in, with the model's columns in the order of the page."""

import io
from collections.abc import Sequence
from typing import Any

from hedona.service.fields import RequestField
from hedona.service.form_layout import FormLayout
from hedona.service.limits import MAX_TABLE_ROWS
from hedona.tables.schema import Role

# Excel's limits on a list of choices, and on the title and the text of a cell's hint.
_MAX_LIST_CHARACTERS = 255
_MAX_TITLE_CHARACTERS = 32
_MAX_HINT_CHARACTERS = 255
_MIN_WIDTH = 12
_CODE_ROLES = (Role.ID, Role.PROPERTY_ID, Role.POSTCODE, Role.HOUSE, Role.FLAT)


def _guidance(field: RequestField) -> dict[str, Any]:
    """A hint with an example, and a list of the choices where it fits. Neither refuses an entry."""
    example = f"For example: {field.example}. " if field.example else ""
    guidance = {
        "validate": "any",
        "input_title": field.label[:_MAX_TITLE_CHARACTERS],
        "input_message": f"{example}Leave it blank if it is not known."[:_MAX_HINT_CHARACTERS],
    }
    choices = ("Yes", "No") if field.kind == "yes_no" else field.choices
    # A comma would part one choice into two, and a quotation mark would end the list and start a formula.
    is_listable = not any(mark in choice for choice in choices for mark in ',"')
    if choices and is_listable and len(",".join(choices)) <= _MAX_LIST_CHARACTERS:
        return guidance | {"validate": "list", "source": list(choices), "show_error": False}
    return guidance


def blank_workbook(fields: Sequence[RequestField], layout: FormLayout) -> bytes:
    """It has one sheet and no sample row, so that all that comes back in it is the user's own."""
    import xlsxwriter

    by_name = {field.name: field for field in fields}
    ids = [field.name for field in fields if field.role in (Role.ID, Role.PROPERTY_ID)]
    folded = {*layout.more, *layout.dates}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Homes")
        leading = book.add_format({"bold": True, "font_color": "white", "bg_color": "#17354D"})
        other = book.add_format({"bold": True, "bg_color": "#D5DCE2"})
        # A spreadsheet would drop a code's leading zeros, and make a date of the house number 1-3.
        as_text = book.add_format({"num_format": "@"})
        for place, field in enumerate(by_name[name] for name in (*ids, *layout.names)):
            width = max(len(field.name) + 3, _MIN_WIDTH)
            sheet.set_column(place, place, width, as_text if field.role in _CODE_ROLES else None)
            sheet.write_string(0, place, field.name, other if field.name in folded else leading)
            sheet.data_validation(1, place, MAX_TABLE_ROWS, place, _guidance(field))
        sheet.freeze_panes(1, 0)
    return content.getvalue()
