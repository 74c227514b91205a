"""Which columns a scale of grades that the user gave is for."""

from collections.abc import Mapping

from hedona.core.errors import HedonaError
from hedona.core.spelling import spell
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.schema import Role
from hedona.text.certificates import Scheme, holds_grades, is_on_scale, own_scale


def given_schemes(
    grades: str | None, columns: Mapping[str, ColumnProfile], chosen: Mapping[str, Role]
) -> dict[str, Scheme]:
    """The user's scale by header, for the columns that hold its grades.

    Those named as certificates come first, then those whose header says so. Failing both, only one column may fit.
    """
    if grades is None:
        return {}
    scheme = own_scale(grades)
    free = [header for header in columns if chosen.get(header, Role.CERTIFICATE) is Role.CERTIFICATE]
    fitting = [header for header in free if is_on_scale(scheme, columns[header].counts)]
    if not fitting:
        raise HedonaError(
            f"No column holds mostly the grades of {spell('scale', ','.join(scheme.levels))}. "
            "List all of the column's grades, from worst to best."
        )
    named = [header for header in fitting if header in chosen]
    certificates = named or [header for header in fitting if holds_grades(header, columns[header].counts)]
    if not certificates and len(fitting) > 1:
        raise HedonaError(
            f"The grades of {spell('scale')} are in several columns: {', '.join(fitting)}. "
            f"Name the one you mean with {spell('certificate')}."
        )
    return dict.fromkeys(certificates or fitting, scheme)
