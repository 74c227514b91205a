"""The baselines and networks of format 1."""

from typing import Any

from hedona.valuation.persistence.codec import KIND
from hedona.valuation.persistence.document import Document
from hedona.valuation.persistence.format_1.extractors import migrate_tokeniser, migrate_vocabulary

_REGRESSIONS = {"hedonic": "line", "ridge": "line", "forest": "forest", "gbm": "trees", "xgboost": "xgboost"}

# Format 1 kept only the settings that were given. These are the defaults of those that predicting read.
_NETWORK_DEFAULTS = {
    "side": 224,
    "tokens": 512,
    "unrelated": "",
    "attention": True,
    "gating": True,
    "temperature": 1.0,
    "radius_m": 800.0,
    "self_loops": "separate",
}
_MAX_PICTURES = 8
_HEAD_WIDTHS = [512, 256, 128]
_SINGLE_ROOMS = ("ONE", "bathroom", "living room", "kitchen", "exterior")


def migrate_fold_refits(name: str, settings: dict[str, Any], files: dict[str, Any]) -> Document:
    """The fit to all the sales, and the fit without each fold."""
    fold_count = len({path.split("/")[1] for path in files if path.startswith("learner/without-")})
    folders = ["learner/all", *(f"learner/without-{fold}" for fold in range(fold_count))]
    if name in _REGRESSIONS:
        fits = [_baseline(name, folder, files) for folder in folders]
    else:
        fits = [_network(name, settings, folder, files) for folder in folders]
    return {"estimator": name, "whole": fits[0], "without_fold": fits[1:]}


def _baseline(name: str, folder: str, files: dict[str, Any]) -> Document:
    predictors = files[f"{folder}/predictors"]
    topics = {
        column: {**directions, "vocabulary": migrate_vocabulary(directions["vocabulary"])}
        for column, directions in predictors["topics"].items()
    }
    return {
        KIND: "baseline",
        "predictors": {**predictors, "topics": topics},
        "regression": {KIND: _REGRESSIONS[name], **files[f"{folder}/regression"]},
    }


def _network(name: str, settings: dict[str, Any], folder: str, files: dict[str, Any]) -> Document:
    migrate_layout = {"green-net": _green_layout, "rental-net": _rental_layout}.get(name, _mlp_layout)
    target = files[f"{folder}/target"]
    return {
        KIND: "network",
        "layout": migrate_layout(files[f"{folder}/layout"], _NETWORK_DEFAULTS | settings),
        "target": {**target, "table": _standardiser(target["table"]) if target["table"] else None},
        "weights": files[f"{folder}/weights"],
    }


def _standardiser(table: Document) -> Document:
    return {**table, "imputation_neighbours": 5, "max_deviations": 5}


def _cnn(side: int, hidden_width: int, width: int) -> Document:
    return {
        "side": side,
        "max_pictures": _MAX_PICTURES,
        "channels": [16, 32, 64],
        "hidden_width": hidden_width,
        "width": width,
    }


def _lstm(layout: Document, settings: dict[str, Any]) -> Document | None:
    if not layout["texts"]:
        return None
    return {
        "columns": layout["texts"],
        "tokeniser": migrate_tokeniser(),
        "vocabulary": layout["vocabulary"],
        "max_tokens": settings["tokens"],
        "width": 64,
    }


def _mlp_layout(layout: Document, settings: dict[str, Any]) -> Document:
    return {
        KIND: "mlp_layout",
        "table": _standardiser(layout["table"]),
        "pictures": {column: _cnn(settings["side"], hidden_width=64, width=16) for column in layout["pictures"]},
        "text": _lstm(layout, settings),
        "head_widths": _HEAD_WIDTHS,
    }


def _rental_layout(layout: Document, settings: dict[str, Any]) -> Document:
    pictures = {}
    for branch in layout["branches"]:
        if branch != "TEXT":
            side = settings["side"] // 2 if branch in _SINGLE_ROOMS else settings["side"]
            pictures[branch] = _cnn(side, hidden_width=16, width=4)
    return {
        KIND: "rental_layout",
        "table": _standardiser(layout["table"]),
        "table_widths": [256, 128, 128, 64],
        "pictures": pictures,
        "text": _lstm(layout, settings),
        "unrelated_folder": settings["unrelated"],
    }


def _green_layout(layout: Document, settings: dict[str, Any]) -> Document:
    fusion = {
        "width": 512,
        "attention": settings["attention"],
        "heads": 8,
        "gating": settings["gating"],
        "gate_widths": [256, 512],
        "temperature": settings["temperature"],
    }
    return {
        KIND: "green_layout",
        "image": _green_image(layout, settings) if layout["image"] else None,
        "text": _green_text(layout, settings) if layout["text"] else None,
        "spatial": _green_spatial(layout["spatial"], settings) if layout["spatial"] else None,
        "fusion": fusion,
        "head_widths": _HEAD_WIDTHS,
    }


def _green_image(layout: Document, settings: dict[str, Any]) -> Document:
    image = layout["image"]
    vit = {
        "columns": image["pictures"],
        "weights": image["vit"],
        "tuned_layers": layout["tuned_layers"],
        "side": settings["side"],
        "max_pictures": _MAX_PICTURES,
        "augment": layout["augment"],
        "width": 256,
    }
    return {"indicators": _standardiser(image["indicators"]), "vit": vit if image["vit"] else None}


def _green_text(layout: Document, settings: dict[str, Any]) -> Document:
    text = layout["text"]
    bert = {
        "columns": text["texts"],
        "tokeniser": migrate_tokeniser(),
        "placeholder": text["placeholder"],
        "weights": text["bert"],
        "tuned_layers": layout["tuned_layers"],
        "max_tokens": settings["tokens"],
        "width": 256,
    }
    return {
        "claims": _standardiser(text["claims"]),
        "certificates": text["certificates"],
        "certificate_width": 16,
        "bert": bert if text["bert"] else None,
    }


def _green_spatial(spatial: Document, settings: dict[str, Any]) -> Document:
    return {
        **spatial,
        "table": _standardiser(spatial["table"]),
        "radius_m": settings["radius_m"],
        "max_neighbours": 512,
        "self_loops": settings["self_loops"],
        "width": 256,
    }
