"""The sentences here are model-labelled."""

import numpy as np
import pytest
from saving import saved_and_loaded

from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.extractors.green_text import GreenText
from hedona.text.certificates import SCHEMES
from hedona.text.green_claims import find_claims, without_claims


@pytest.mark.parametrize(
    ("text", "theme", "phrase"),
    [
        ("New Solar Panels on the roof.", "energy", "Solar Panels"),
        ("A rainwater harvesting system", "water", "rainwater harvesting"),
        ("Built from recycled materials", "materials", "recycled materials"),
        ("Mit Luft-W&auml;rmepumpe", "energy", "Wärmepumpe"),
        ("Regenwassernutzung im Garten", "water", "Regenwassernutzung"),
        ("Aus ökologischen Baustoffen", "materials", "ökologischen Baustoffe"),
        ("Chauffage par pompe à chaleur", "energy", "pompe à chaleur"),
        ("Récupération d’eau de pluie", "water", "Récupération d’eau"),
        ("En matériaux biosourcés", "materials", "matériaux biosourcés"),
        ("Impianto fotovoltaico da 6 kW", "energy", "fotovoltaico"),
        ("Con recupero dell'acqua piovana", "water", "recupero dell'acqua piovana"),
        ("Villa in bioedilizia", "materials", "bioedilizia"),
        ("屋顶配有光伏发电", "energy", "光伏"),
        ("海绵城市示范小区", "water", "海绵城市"),
        ("全部采用绿色建材", "materials", "绿色建材"),
        ("No pets, solar panels, garden", "energy", "solar panels"),
        ("No garage but a heat pump", "energy", "heat pump"),
        ("No chain<br>Heat pump", "energy", "Heat pump"),
        ("Not only triple glazing", "energy", "triple glazing"),
        ("No bills thanks to solar panels", "energy", "solar panels"),
        ("Non-smoking flat with heat pump", "energy", "heat pump"),
        ("Keine Ölheizung, sondern Erdwärme", "energy", "Erdwärme"),
        ("Sans vis-à-vis avec panneaux solaires", "energy", "panneaux solaires"),
        ("无电梯，有太阳能", "energy", "太阳能"),
        ("非常节能", "energy", "节能"),
    ],
)
def test_a_theme_comes_with_its_phrase(text, theme, phrase):
    assert find_claims([text]) == [[(theme, phrase, None)]]


@pytest.mark.parametrize(
    "text",
    [
        "No solar panels.",
        "There are no <b>solar panels</b> or heat pump",
        "The house has no garage, pool or solar panels",
        "It doesn't have a heat pump",
        "It is not equipped with solar panels",
        "Solar panels: no",
        "Solar panels are not installed",
        "Roof suitable for solar panels",
        "Keine Photovoltaikanlage",
        "Eine Wärmepumpe ist nicht vorhanden",
        "Weder Solaranlage noch Wärmepumpe",
        "Pas de panneaux solaires",
        "Senza pannelli solari",
        "Predisposizione per impianto fotovoltaico",
        "没有太阳能",
        "未安装光伏和热泵",
        "Green front door, solarium and water views near Leeds",
        "LEED Gold pending",
        "Targeting BREEAM Excellent",
        "Kein Minergie",
        "BER exempt. EPC pending. DPE en cours",
        "Energy rating a must",
        "Kühlschrank der Energieeffizienzklasse A++",
        "Am Berg, über B2 und über Gärten",
        "Number B2, a rated host",
        None,
    ],
)
def test_what_is_denied_or_held_out_is_no_claim(text):
    assert find_claims([text]) == [[]]


@pytest.mark.parametrize(
    ("text", "scheme", "level"),
    [
        ("EPC rating: C.", "energy label", "C"),
        ("Energieeffizienzklasse A+", "energy label", "A+"),
        ("GEAK Klasse B", "energy label", "B"),
        ("DPE : D, GES : B", "energy label", "D"),
        ("Classe énergétique E", "energy label", "E"),
        ("Classe energetica A4", "Italian APE", "A4"),
        ("classe energetica: A1", "Italian APE", "A1"),
        ("BER A1", "Irish BER", "A1"),
        ("A B2 rated home", "Irish BER", "B2"),
        ("Im Minergie-Standard gebaut", "Minergie", "Minergie"),
        ("Label MINERGIE-P-ECO", "Minergie", "Minergie-A or -P"),
        ("Le label Minergie a été obtenu", "Minergie", "Minergie"),
        ("LEED certified Gold tower", "LEED", "Gold"),
        ("A LEED-certified block", "LEED", "Certified"),
        ("获得LEED铂金级认证", "LEED", "Platinum"),
        ("BREEAM rating of 'Very Good'", "BREEAM", "Very Good"),
        ("DGNB-Zertifikat in Silber", "DGNB", "Silver"),
        ("荣获绿色建筑三星级标识", "China Green Building Label", "三星级"),
        ("二星级绿色建筑", "China Green Building Label", "二星级"),
    ],
)
def test_a_certificate_is_found_and_can_be_cut_out(text, scheme, level):
    ((claim,),) = find_claims([text])
    assert (claim.topic, SCHEMES[scheme].levels[int(claim.rank)]) == (scheme, level)
    assert without_claims([text])[0] == text.replace(claim.phrase, " ")


def test_themes_can_be_cut_out():
    assert list(without_claims(["A heat pump", None])) == ["A  ", None]


def described(*texts):
    return Homes(np.arange(len(texts)), {"about": Column(Kind.TEXT, np.array(texts, object), "text")})


def test_the_saved_recipe_gives_the_same_columns_to_any_batch(tmp_path):
    recipe, homes = GreenText.fit(described("Heat pump, LEED Gold", "No heat pump", None), Inputs())
    np.testing.assert_equal(homes.columns["green_energy"].values, [1, 0, np.nan])
    np.testing.assert_equal(homes.columns["green_label"].values, [1, 0, np.nan])
    np.testing.assert_equal(homes.columns["leed_in_text"].values, [3, np.nan, np.nan])
    assert list(homes.tagged(Tag.CERTIFICATE)) == ["leed_in_text"]
    assert homes.source_of("green_energy") == "about"
    assert saved_and_loaded(recipe).add(described("Greywater reuse"), Inputs()).columns.keys() == homes.columns.keys()


def test_plain_text_adds_nothing():
    assert GreenText.fit(described("A bright flat"), Inputs()) is None
