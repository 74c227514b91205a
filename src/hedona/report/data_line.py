"""The line at the head of a chapter that names its data."""

from collections.abc import Mapping
from typing import Any

from hedona.report.formatting import Calendar, listed


def data_line(facts: Mapping[str, Any]) -> str:
    """From what `about_data` gave. A study that an earlier release saved has no such facts, and gets no line."""
    data = facts.get("data")
    if data is None:
        return ""
    words = f"{data['sales']:,} {'lettings' if data['is_rent'] else 'sales'}"
    if data["files"]:
        words += f" in {listed(data['files'])}"
    if data["days"]:
        words += ", " + " to ".join(dict.fromkeys(map(Calendar().month, data["days"])))
    if data["homes_files"]:
        words = f"the homes in {listed(data['homes_files'])}, valued from {words}"
    line = f"Data: {words}."
    if data["is_rent"]:
        line += f" Prices and values are rents{' a ' + data['period'] if data['period'] else ''}."
    return line
