"""Every command, and the API call behind it, on a generated town and on one ten times its size."""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import HEDONA, run_command, seconds

import hedona
from hedona.demo.pictures import draw_pictures
from hedona.demo.surroundings import write_surroundings
from hedona.demo.town import generate_town

Case = tuple[str, list[object] | None, Callable[[], object] | None]


def cases(size: int, folder: Path) -> Iterator[Case]:
    """A name, the command's words and the API call. Later cases use the model of the first."""
    from fastapi.testclient import TestClient

    town = generate_town(2 * size, seed=size)
    sales, homes, some, one, model = (
        folder / name for name in ("sales.csv", "homes.csv", "some.csv", "one.csv", "model")
    )
    town.sales[:size].write_csv(sales)
    for path, count in ((homes, size), (some, size // 10), (one, 1)):
        town.sales[size : size + count].drop("price").write_csv(path)
    yield "fit", ["fit", sales, "-o", model], lambda: hedona.Valuer().fit(sales)
    valuer = hedona.load(model)
    valuer.value(homes)
    yield "value", ["value", model, homes, "-o", folder / "values.csv"], lambda: valuer.value(homes)
    yield "value, one home", ["value", model, one, "-o", folder / "values.csv"], lambda: valuer.value(one)
    words = ["value", model, homes, "-o", folder / "values.csv", "--comparables", 5]
    yield "value, 5 comparables", words, lambda: valuer.value(homes, comparables=5)
    yield (
        "evaluate",
        ["evaluate", sales, "-o", folder / "study", "--models", "default"],
        lambda: hedona.evaluate(sales, models="default"),
    )
    around = write_surroundings(town, folder / "around")
    flags = [word for name, given in around.items() for each in given for word in (f"--{name}", each)]
    yield "enrich", ["enrich", homes, "-o", folder / "enriched.csv", *flags], lambda: hedona.enrich(homes, **around)
    yield "explain, a tenth", ["explain", model, some, "-o", folder / "why"], lambda: hedona.explain(valuer, some)
    yield "green", ["green", sales, "-o", folder / "green"], lambda: hedona.green_premiums(sales)
    photos = draw_pictures(town, folder / "pictures", size // 400, kinds=("photos",))["photos"]
    yield "photos, a hundredth", ["photos", photos, "-o", folder / "sorted"], None
    yield (
        "report, the model",
        ["report", model, "-o", folder / "model.html"],
        lambda: hedona.write_model_report(valuer, folder / "model.html"),
    )
    yield (
        "report, one home",
        ["report", model, one, "-o", folder / "home.html"],
        lambda: hedona.write_home_report(valuer, one, folder / "home.html"),
    )
    client, body = TestClient(hedona.create_app(valuer), "http://127.0.0.1"), town.sales[size:].drop("price")
    request = {"homes": body[: size // 20].with_columns(body["date"][: size // 20].cast(str)).to_dicts()}
    client.post("/v1/value", json=request).raise_for_status()
    yield "service, a twentieth", None, lambda: client.post("/v1/value", json=request).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000)
    size = parser.parse_args().size
    floor = [sys.executable, "-c", "import typer, rich.console, rich.table, rich.panel"]
    for name, words in (("importing Typer and Rich", floor), ("hedona --help", [HEDONA, "--help"])):
        print(f"{name}: {1000 * statistics.median(run_command(*words)[0] for _ in range(9)):.0f} ms")
    print("| Rows | Job | Command, s | Peak GB | API, s |\n|---|---|---|---|---|")
    for rows in (size, 10 * size):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HEDONA_CACHE"] = f"{scratch}/cache"
            for name, words, call in cases(rows, Path(scratch)):
                command = "{:.1f} | {:.2f}".format(*run_command(HEDONA, *words)) if words else " | "
                print(f"| {rows:,} | {name} | {command} | {f'{seconds(call):.3g}' if call else ''} |", flush=True)


if __name__ == "__main__":
    main()
