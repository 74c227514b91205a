"""Checks that the networks are well trained.

python benchmarks/networks.py planted               do they find what is planted in each modality of the town?
python benchmarks/networks.py plain MARKET          test error on MARKET/train.csv and test.csv, without pictures
python benchmarks/networks.py gain MARKET [OTHER]   what MARKET/photos and text add, with OTHER pictures as a control
python benchmarks/networks.py tuning SALES [AERIAL] a short fine-tuning run: which encoder layers change?
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.demo.pictures import draw_pictures
from hedona.demo.town import Effects, Town, generate_town
from hedona.extractors.pipeline import InputPipeline
from hedona.learners import learner_class
from hedona.learners.networks.encoders import PretrainedEncoder
from hedona.learners.networks.rental import unrelated_pictures
from hedona.metrics.significance import block_interval
from hedona.metrics.splits import Split, make_folds
from hedona.pictures.encoder import Encoder
from hedona.pictures.library import Library, embeddings_of
from hedona.pictures.matching import match_files
from hedona.studies.evaluation.ablation import shuffled, without
from hedona.valuation.price_model import PriceModel

TRAINING, TESTING = 600, 200
SPLITS = 2
STRONG = Effects(yearly_growth=0, lake_view=0.4, condition=0.2, plot=0.2, street_trees=0.2, noise=0.03)
PICTURES = ("photos", "aerial", "street")
NETWORKS = {
    "mlp": (),
    "cnn-mlp": PICTURES,
    "lstm-mlp": ("text",),
    "cnn-lstm-mlp": ("text", *PICTURES),
    "rental-net": ("text", *PICTURES),
    "green-net": ("text", *PICTURES),
}
# Each signal shows in one modality alone, so one fit can test the loss of three.
HALVES = (("location", "photos", "street"), ("attributes", "text", "aerial"))


def with_pictures(homes: Homes, folders: dict[str, Path]) -> Homes:
    """As they are, without the default model's encoder."""
    for kind, folder in folders.items():
        files = match_files(folder, homes.ids)
        column = Column(Kind.PICTURES, np.fromiter((tuple(files[home]) for home in homes.ids), object), kind)
        homes = homes.with_columns({f"@{kind}": column} | ({"@rooms": column} if kind == "photos" else {}))
    return homes


def shares_found(name: str, town: Town, homes: Homes, changes: list) -> dict[str, float]:
    """The slope of the test predictions on each planted effect: 1 is all of it."""
    train = homes.take(slice(0, TRAINING))
    test = homes.take(slice(TRAINING, None))
    for change in changes:
        train = change(train)
        test = change(test)
    network = learner_class(name)(
        0, {"epochs": 20, "side": 64 if name == "green-net" else 24, "tokens": 32, "batch_size": 32}
    )
    network.fit(train, train.log_prices)
    truth = town.truth[TRAINING:]
    sales = town.sales[TRAINING:]
    planted = {
        "attributes": STRONG.area_elasticity * np.log(sales["area_m2"].to_numpy()),
        "location": STRONG.location * truth["desirability"].to_numpy(),
        "text": STRONG.lake_view * truth["lake_view"].to_numpy(),
        "photos": STRONG.condition * truth["condition"].to_numpy(),
        "aerial": STRONG.plot * truth["plot"].to_numpy(),
        "street": STRONG.street_trees * truth["street_trees"].to_numpy(),
    }
    slopes = np.linalg.lstsq(np.column_stack([*planted.values(), np.ones(TESTING)]), network.predict(test))[0]
    return dict(zip(planted, slopes, strict=False))


def planted(*names: str) -> None:
    town = generate_town(TRAINING + TESTING, 0, STRONG)
    with tempfile.TemporaryDirectory() as folder:
        # The rating is left out, because it rises with the location.
        homes = with_pictures(
            InputPipeline.fit(town.sales.drop("energy_rating"), Inputs())[1], draw_pictures(town, Path(folder))
        )
        print("Share of the planted effect found: with the modality / without it / with it shuffled")
        for name in names or NETWORKS:
            runs = [shares_found(name, town, homes, []), {}, {}]
            for half in HALVES:
                for run, spoil in zip(runs[1:], (without, shuffled), strict=True):
                    found = shares_found(name, town, homes, [spoil(modality) for modality in half])
                    run |= {modality: found[modality] for modality in half}
            modalities = ("attributes", "location", *NETWORKS[name])
            print(
                name,
                *(f"{m} " + " / ".join(f"{run[m]:.2f}" for run in runs) for m in modalities),
                sep=" | ",
                flush=True,
            )


def plain(market: str) -> None:
    """Naming the papers' side of a picture gives every network its paper's recipe."""
    pipeline, sales = InputPipeline.fit(Path(market, "train.csv"), Inputs())
    test = pipeline.read(Path(market, "test.csv"), Inputs(), priced=True)
    for name in NETWORKS:
        started = time.process_time()
        model = PriceModel.fit(sales, name, settings={"side": 224}, screen=False, ranges=False)
        error = np.abs(model.predict(test) - test.log_prices).mean()
        print(f"{name}: log MAE {error:.4f}, {time.process_time() - started:.0f} s of CPU", flush=True)


def _unrelated(sales: Homes, folder: Path) -> Homes:
    """The sales with a picture from the folder in place of their photos. Sorting would drop many, so it is left out."""
    paths = [str(path) for path in unrelated_pictures(folder)]
    (pictures,) = Library(paths).measure([Encoder.pin().job()], [paths])
    drawn = np.random.default_rng(0).choice(embeddings_of(pictures), len(sales))
    embedding = replace(sales.columns["@photos_embedding"], values=drawn)
    return without("photos")(sales).with_columns({"@photos_embedding": embedding})


def gain(market: str, other: str = "") -> None:
    """Each network at its defaults, over 8:2 splits of the training file that test no sale twice."""
    _, sales = InputPipeline.fit(Path(market, "train.csv"), Inputs.of(photos=Path(market, "photos")))
    has_text = "text" in sales.modalities
    with_photos = without("text")(sales) if has_text else sales
    variants = {"table": without("photos")(with_photos), "photos": with_photos}
    variants["other homes' photos"] = shuffled("photos", 0)(with_photos)
    if other:
        variants["unrelated pictures"] = _unrelated(with_photos, Path(other))
    if has_text:
        variants |= {"text": without("photos")(sales), "text and photos": sales}
    print("| Model | Input | Log MAE | Change, 95% | CPU seconds a fit |\n|---|---|---|---|---|")
    folds = make_folds(sales, Split("random", 5), seed=0)[:SPLITS]
    tested = np.concatenate([fold.test for fold in folds])
    for name in ("green-net", "rental-net"):
        errors = {}
        for label, homes in variants.items():
            started = time.process_time()
            values = []
            for seed, fold in enumerate(folds):
                model = PriceModel.fit(homes.take(fold.train), name, seed=seed, screen=False, ranges=False)
                values.append(model.predict(homes.take(fold.test)))
            errors[label] = np.abs(np.concatenate(values) - homes.log_prices[tested])
            seconds = (time.process_time() - started) / len(folds)
            changes = (errors[label] - errors["table"]) / errors["table"].mean()
            low, high = block_interval(changes, tested)
            change = f"{changes.mean():+.1%} ({low:+.1%} to {high:+.1%})"
            print(f"| {name} | {label} | {errors[label].mean():.4f} | {change} | {seconds:.0f} |", flush=True)


def _is_changed(weights: torch.nn.Module, published: torch.nn.Module) -> bool:
    pairs = zip(weights.parameters(), published.parameters(), strict=True)
    return not all(torch.equal(now.cpu(), before.to(now.dtype)) for now, before in pairs)


def _layers(model: torch.nn.Module) -> torch.nn.ModuleList:
    return next(part for part in model.modules() if isinstance(part, torch.nn.ModuleList))


def tuning(sales: str, aerial: str = "") -> None:
    homes = InputPipeline.fit(Path(sales), Inputs())[1].take(slice(0, 100))
    homes = with_pictures(homes, {"aerial": Path(aerial)} if aerial else {})
    settings = {"tuned_layers": 4, "augment": True, "accumulation": 2, "epochs": 1, "side": 112, "tokens": 64}
    network = learner_class("green-net")(0, settings)
    network.fit(homes, homes.log_prices)
    for encoder in (part for part in network.network.modules() if isinstance(part, PretrainedEncoder)):
        lower = encoder.halves.lower
        published = AutoModel.from_pretrained(encoder.weights.folder())
        pairs = zip([*_layers(lower), *encoder.top], _layers(published), strict=True)
        changed = [number for number, pair in enumerate(pairs, 1) if _is_changed(*pair)]
        print(f"{encoder.weights.name}: of {len(_layers(published))} layers, {changed} changed;", end=" ")
        print("embeddings", "changed" if _is_changed(lower.embeddings, published.embeddings) else "unchanged")
    saved_bytes = sum(weights.nbytes for weights in network.state().weights.values())
    print(f"Saved weights: {saved_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    {"planted": planted, "plain": plain, "gain": gain, "tuning": tuning}[sys.argv[1]](*sys.argv[2:])
