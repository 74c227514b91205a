"""What a model is built on: its learner, its pretrained encoders with their licences, and its geographic files."""

from pathlib import PurePath

from hedona.report.formatting import label
from hedona.report.page import Section, Table
from hedona.valuation.valuer import Valuer

# As their model cards state them.
LICENCES = dict.fromkeys(
    (
        "google/siglip2-base-patch16-224",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "google/vit-base-patch16-224",
        "google-bert/bert-base-multilingual-cased",
        "google-bert/bert-base-chinese",
    ),
    "Apache-2.0",
)


def _row(name: str, fact: str) -> list[str]:
    """A folder's place on the author's disk is not for the client."""
    if not name.endswith(("encoder", "segmenter")):
        return [label(name), fact[:20] + "…" if fact.startswith("SHA-256") else fact, ""]
    weights, _, revision = fact.rpartition("@")
    shown = PurePath(weights).name if PurePath(weights).is_absolute() else weights
    return [label(name), f"{shown}, revision {revision[:14]}", LICENCES.get(weights, "See its model card")]


def sources_section(valuer: Valuer) -> Section:
    settings = [f"{name} = {PurePath(str(value)).name}" for name, value in valuer.settings.items()]
    facts = [fact for extractor in valuer.pipeline.extractors.values() for fact in extractor.describe().items()]
    facts += valuer.model.learner.describe().items()
    rows = [["Learner", ", ".join([valuer.name, *settings]), ""], *(_row(*fact) for fact in facts)]
    lead = "" if any(row[2] for row in rows) else "It uses no pretrained encoder."
    return Section("Encoders and sources", [Table("", ["Part", "Source", "Licence"], rows, "", 2, wide=True)], lead)
