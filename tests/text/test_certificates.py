import pytest

from hedona.text.certificates import SCHEMES, detect_scheme


@pytest.mark.parametrize(
    ("header", "best_first", "scheme"),
    [
        ("energy_rating", ["A+", "a", "Class B", "C", "G", "H"], "energy label"),
        ("Energieeffizienzklasse", ["A", "D", "F"], "energy label"),
        ("DPE", ["A", "D", "F"], "energy label"),
        ("berRating", ["A1", "A3", "B1", "C3", "E2", "G"], "Irish BER"),
        ("classe energetica", ["A4", "A2", "A1", "B", "G"], "Italian APE"),
        ("label", ["MINERGIE-P-ECO®", "Minergie", "none"], "Minergie"),
        ("minergie", ["yes", "no"], "Minergie"),
        ("certificate", ["LEED Platinum", "LEED v4 Gold", "LEED Silver", "LEED Certified"], "LEED"),
        ("BREEAM", ["Outstanding", "Excellent", "very good", "Good", "Pass"], "BREEAM"),
        ("green_certificate", ["Platinum", "Gold", "Silver", "Bronze"], "DGNB"),
        ("绿色建筑等级", ["三星级", "二星级", "一星级", "基本级"], "China Green Building Label"),
    ],
)
def test_a_column_gets_its_scheme_and_order(header, best_first, scheme):
    found = detect_scheme(header, [*best_first, "Exempt", "pending", None])
    assert found is SCHEMES[scheme]
    ranks = [found.rank(grade) for grade in best_first]
    assert ranks == sorted(set(ranks), reverse=True)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("grade", "ABCDEFG"),
        ("block_number", "ABCD"),
        ("council_tax_band", "ABCDEFGH"),
        ("zoning", ["A1", "B2", "C1"]),
        ("condition", ["Excellent", "Very Good", "Good"]),
        ("walls_energy_eff", ["Very Good", "Good"]),
        ("membership", ["Gold", "Silver"]),
        ("energy_source", ["gas", "oil", "E"]),
        ("酒店", ["三星级", "二星级"]),
        ("green_label", ["yes", "no"]),
    ],
)
def test_other_grades_are_not_certificates(header, values):
    assert detect_scheme(header, values) is None


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
def test_ranks_index_the_levels_and_exempt_is_no_grade(scheme):
    assert [scheme.rank(level) for level in scheme.levels] == list(range(len(scheme.levels)))
    assert [scheme.rank(text) for text in ("Exempt", "pending", "SI_666", "", "N/A")] == [None] * 5


def test_minergie_a_and_p_are_equals():
    assert SCHEMES["Minergie"].rank("Minergie-A") == SCHEMES["Minergie"].rank("Minergie P") == 2
