"""How well photos are sorted, and how near the Green View Index comes to segmentation masks.

python benchmarks/pictures.py DATA/pictures [PHOTOS]

The folder holds rooms/<room>/*, irrelevant/<kind>/*, street/images/* and street/labels.csv. PHOTOS is a folder of
listings' photos, which are counted by what sorting finds in them.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from hedona.pictures.album import sort_photos
from hedona.pictures.encoder import Encoder
from hedona.pictures.green_view import GreenView, green_cover
from hedona.pictures.library import Library
from hedona.pictures.matching import group_files
from hedona.pictures.prompts import GROUNDS

# What was looked at while choosing: one street sequence, and every second room picture.
CHOSEN_ON = "0016E5"


def print_row(name, truth, found):
    sensitivity, specificity = found[truth].mean(), (~found[~truth]).mean()
    f1 = 2 * (truth & found).sum() / (truth.sum() + found.sum())
    figures = " | ".join(f"{figure:.3f}" for figure in ((sensitivity + specificity) / 2, f1, sensitivity, specificity))
    print(f"| {name} | {truth.sum()} | {figures} |")


def sorting(folder, encoder):
    kinds = sorted([*folder.glob("rooms/*"), *folder.glob("irrelevant/*")])
    table = sort_photos({kind.name.replace("_", " "): sorted(map(str, kind.iterdir())) for kind in kinds}, encoder)
    truth, label, kept = (table[name].to_numpy() for name in ("id", "label", "kept"))
    is_room = np.array([Path(path).parents[1].name == "rooms" for path in table["file"]])
    print("| Class | Pictures | Balanced accuracy | F1 | Sensitivity | Specificity |\n|---|---|---|---|---|---|")
    is_irrelevant = ~is_room & (truth != "landscape")
    print_row("Stage 1: not the property", is_irrelevant, ~kept)
    print_row("Stage 2: grounds or view", (truth == "landscape")[kept], np.isin(label, list(GROUNDS))[kept])
    for room in np.unique(truth[is_room]):
        print_row(room.capitalize(), truth[is_room] == room, label[is_room] == room)
    right = (truth == label)[is_room]
    print(f"\nRooms kept {kept[is_room].mean():.1%}, irrelevant dropped {1 - kept[is_irrelevant].mean():.1%}")
    print(f"Room type right {right.mean():.1%}; on the half not used for choosing, {right[1::2].mean():.1%}\n")


def listings(folder, encoder):
    table = sort_photos(group_files(folder), encoder)
    for kept, label, count in table.group_by("kept", "label").len().sort("kept", "len", descending=True).rows():
        print(f"{label}: {count:,} {'kept' if kept else 'dropped'}")
    print(f"Dropped {1 - table['kept'].mean():.1%} of {len(table):,}\n")


def green_view(folder, encoder):
    labels = pl.read_csv(folder / "labels.csv")
    groups = [[str(next(folder.glob(f"images/{name}.*")))] for name in labels["id"]]
    measured = Library(path for (path,) in groups).measure(GreenView.of(encoder).jobs(encoder), groups)
    index = np.array([green_cover(found[0].record).mean() if found else np.nan for found in measured])
    truth, chosen = labels["tree_fraction"].to_numpy(), (labels["sequence"] == CHOSEN_ON).to_numpy()
    print("| Frames | Measured | r | Mean error |\n|---|---|---|---|")
    for name, rows in {"All": chosen | ~chosen, f"Sequence {CHOSEN_ON}": chosen, "The others": ~chosen}.items():
        known = rows & ~np.isnan(index)
        r, error = np.corrcoef(index[known], truth[known])[0, 1], np.abs(index - truth)[known].mean()
        print(f"| {name} | {known.sum()} of {rows.sum()} | {r:.3f} | {error:.4f} |")


if __name__ == "__main__":
    sorting(Path(sys.argv[1]), Encoder.pin())
    for photos in sys.argv[2:]:
        listings(Path(photos), Encoder.pin())
    green_view(Path(sys.argv[1], "street"), Encoder.pin())
