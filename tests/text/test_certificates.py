import re

import pytest

from hedona import HedonaError
from hedona.text.certificates import SCHEMES, detect_scheme, holds_grades, own_scale

# Each scheme's whole scale from best to worst, under a header that its country uses.
FULL_SCALES = [
    ("energy label", "energielabel", "A+++++ A++++ A+++ A++ A+ A B C D E F G"),
    ("energy label", "Energieeffizienzklasse", "A+ A B C D E F G H"),
    ("energy label", "CPE", "A+ A B C D E F G H I"),
    ("energy label", "CURRENT_ENERGY_RATING", "A B C D E F G"),
    ("energy label", "GEAK", "A B C D E F G"),
    ("energy label", "energikarakter", "A B C D E F G"),
    ("energy label", "PEB", "A++ A+ A B C D E F G"),
    ("energy label", "classe energetica", "A+ A B C D E F G"),
    ("Irish BER", "BER", "A0 A1 A2 A3 B1 B2 B3 C1 C2 C3 D1 D2 E1 E2 F G"),
    ("Irish BER since 2026", "BER", "A0 A B C D E F G"),
    ("Italian APE", "classe_energetica", "A4 A3 A2 A1 B C D E F G"),
    ("Danish energy label", "energimærke", "A2020 A2015 A2010 B C D E F G"),
    ("Portuguese SCE", "classe energética", "A+ A B B- C D E F G"),
    ("Greek KENAK", "ενεργειακή κλάση", "Α+ Α Β+ Β Γ Δ Ε Ζ Η"),
    ("Greek KENAK in Latin letters", "energy class", "A+ A B+ B C D E F G"),
    ("Brussels PEB", "PEB", "A++ A+ A A- B+ B B- C+ C C- D+ D D- E+ E E- F G"),
    ("Brussels PEB without minus grades", "EPC", "A++ A+ A B+ B C+ C D+ D E+ E F G"),
    ("Slovenian energy certificate", "energijski razred", "A1 A2 B1 B2 C D E F G"),
    ("Slovak energy certificate", "energetická trieda", "A0+ A0 A1 B C D E F G"),
    ("Hungarian certificate of 2016 to 2023", "energetikai besorolás", "AA++ AA+ AA BB CC DD EE FF GG HH II JJ"),
    ("Minergie", "label", "Minergie-P Minergie no"),
    ("LEED", "LEED", "Platinum Gold Silver Certified no"),
    ("BREEAM", "BREEAM", "Outstanding Excellent Very_Good Good Pass no"),
    ("DGNB", "DGNB", "Platin Gold Silber Bronze nein"),
    ("China Green Building Label", "绿色建筑等级", "三星级 二星级 一星级 基本级 无"),
    (
        "LEED and China Green Building Label",
        "green_certification",
        "LEED_Platinum China_Green_Label_3-star LEED_Gold China_Green_Label_2-star LEED_Silver "
        "China_Green_Label_1-star LEED_Certified China_Green_Label_basic none",
    ),
]
SPELLINGS = {
    "as it is": lambda grade: grade,
    "lower case": str.lower,
    "padded": lambda grade: f" {grade} ",
    "with a word": lambda grade: f"Class {grade}",
    "with a score": lambda grade: f"{grade} (72)",
    "signs in words": lambda grade: re.sub("-$", "_MINUS", grade).replace("+", "_PLUS"),
}


def test_every_scheme_has_its_full_scale_here():
    assert {name for name, _, _ in FULL_SCALES} == set(SCHEMES)


@pytest.mark.parametrize(("name", "header", "best_first"), FULL_SCALES)
def test_a_full_scale_is_read_step_by_step_in_its_usual_spellings(name, header, best_first):
    for spelling, spell in SPELLINGS.items():
        cells = [spell(grade) for grade in best_first.split()]
        found = detect_scheme(header, sorted(cells))
        assert found is SCHEMES[name], spelling
        ranks = [found.rank(cell) for cell in cells]
        assert ranks == [ranks[0] - place for place in range(len(cells))], spelling


@pytest.mark.parametrize(
    ("cell", "name", "level"),
    [
        ("C - Gul", "energy label", "C"),
        ("Oransje D", "energy label", "D"),
        ("A4+", "energy label", "A++++"),
        ("A 2015", "Danish energy label", "A2015"),
        ("B−", "Portuguese SCE", "B-"),
        ("PEB D-", "Brussels PEB", "D-"),
        ("Z", "Greek KENAK", "Ζ"),
        ("Minergie-A-ECO", "Minergie", "Minergie-A or -P"),
    ],
)
def test_local_spellings(cell, name, level):
    assert SCHEMES[name].has(cell)
    assert SCHEMES[name].rank(cell) == SCHEMES[name].levels.index(level)


@pytest.mark.parametrize(
    ("header", "grades", "name"),
    [
        ("classe energetica", "A3 A2 A1 B C D E F G", "Italian APE"),
        ("energy_label", "A3 A2 A1 B C D E F G", "Italian APE"),
        ("APE", "A3 A2 A1", "Italian APE"),
        ("BER", "A3 A2 A1", "Irish BER"),
        ("BER", "A3 A2 A1 B C", "Irish BER"),
        ("energyLabel", "A2015 A2010 B C D E F G", "Danish energy label"),
        ("EPC", "A B C D E F G X", "energy label"),
    ],
)
def test_part_of_a_scale_is_told_by_its_grades_or_its_header(header, grades, name):
    assert detect_scheme(header, grades.split()) is SCHEMES[name]


@pytest.mark.parametrize(
    ("grades", "message"),
    [
        ("A1 A2 A3 F G", "A2 is better than A3 in Irish BER, and worse in Italian APE.*G,F,A3,A2,A1.*G,F,A1,A2,A3"),
        ("A2020 A2015 B+ B C D", r"No known scale.*lacks B\+"),
        ("A5 A4 A3 B C D E F G", "No known scale.*lacks A5"),
    ],
)
def test_grades_that_no_one_scale_settles_stop_the_run(grades, message):
    assert holds_grades("energy_rating", grades.split())
    with pytest.raises(HedonaError, match=message):
        detect_scheme("energy_rating", grades.split())


def test_a_users_own_scale_gives_any_order():
    scheme = own_scale("poor, Standard, A, A*, Eco")
    assert [scheme.rank(cell) for cell in ("POOR", "standard", "class A", "A*", "eco", "B")] == [0, 1, 2, 3, 4, None]
    for faulty in ("A", "A,,B", "A,B,a"):
        with pytest.raises(HedonaError, match="two or more different grades"):
            own_scale(faulty)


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
        ("energy_climate_zone", ["A4", "B4", "C4", "D3", "E1"]),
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
