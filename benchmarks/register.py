"""A registry's year on a generated city: deeds joined to a roll, few facts, history, audit, index and refit.

    python benchmarks/register.py --records 5000 50000
    python benchmarks/register.py --records 1000000 --commands-only --jobs fit roll

The roll has as many homes as there are records. Each job is timed as a command, as a call and, if it can be, as a
request to the service.
"""

import argparse
import logging
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from timing import HEDONA, run_command, seconds

import hedona

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from markets.city import LAST_DATE, generate_city

FEW_FACTS = ["floor_area_m2", "bedrooms", "postcode"]
# With a garage's row on every third deed, this gives about one record for each home of the roll.
SOLD_SHARE = 0.58
HOMES_A_REQUEST = 100


class Job(NamedTuple):
    name: str
    words: list[object]
    call: Callable[[], object]
    request: dict[str, object] | None = None


def write_city(homes: int, folder: Path) -> None:
    """deeds.csv, the last month's new.csv, roll.csv, and the roll's homes with few facts and with an earlier price."""
    city = generate_city(homes, seed=homes, sold_share=SOLD_SHARE)
    sales = city.sales.select("parcel_id", "sale_date", "price", kind=pl.lit("Dwelling")).with_row_index(
        "deed_no", 7000
    )
    garages = sales.gather_every(3).with_columns(kind=pl.lit("Garage"))
    deeds = pl.concat([sales, garages]).sort("deed_no").rename({"kind": "property_type"})
    is_new = pl.col("sale_date") > LAST_DATE - timedelta(30)
    deeds.filter(~is_new).write_csv(folder / "deeds.csv")
    deeds.filter(is_new).write_csv(folder / "new.csv")
    city.roll.write_csv(folder / "roll.csv")
    city.roll.select(FEW_FACTS).write_csv(folder / "few.csv")

    bought = LAST_DATE - timedelta(1000)
    noise = np.random.default_rng(0).normal(0, 0.08, homes)
    paid = np.exp(city.true_log_value(city.roll["parcel_id"], bought) + noise).round(-2)
    city.roll.with_columns(last_sale_price=paid, last_sale_date=bought).write_csv(folder / "book.csv")
    assessed = np.exp(city.true_log_value(city.roll["parcel_id"], LAST_DATE) + noise).round(-2)
    city.roll.with_columns(assessed_value=assessed).write_csv(folder / "assessed.csv")


def jobs(folder: Path) -> Iterator[Job]:
    """Later jobs use the model of the first."""
    deeds, new, roll, assessed = (folder / f"{name}.csv" for name in ("deeds", "new", "roll", "assessed"))
    model = folder / "model"
    valuer = cache(lambda: hedona.load(model))

    def valuing(name: str, homes: Path, **options: int) -> Job:
        flags = [word for option, number in options.items() for word in (f"--{option}", number)]
        request = {"homes": pl.read_csv(homes, n_rows=HOMES_A_REQUEST).to_dicts(), **options}
        words = ["value", model, homes, "-o", folder / "values.csv", *flags]
        return Job(name, words, lambda: valuer().value(homes, **options), request)

    yield Job("fit", ["fit", deeds, "--join", roll, "-o", model], lambda: hedona.Valuer().fit(deeds, join=roll))
    yield valuing("value", roll)
    yield valuing("few facts", folder / "few.csv")
    yield valuing("earlier prices", folder / "book.csv")
    yield valuing("roll", roll, comparables=3, drivers=3)
    yield Job(
        "audit",
        ["audit", deeds, "--join", assessed, "--estimate", "assessed_value", "--as-of", LAST_DATE, "-o", folder / "a"],
        lambda: hedona.audit(deeds, join=assessed, estimate="assessed_value", as_of=LAST_DATE),
    )
    yield Job(
        "index",
        ["index", model, "--by", "district", "-o", folder / "index"],
        lambda: hedona.price_index(valuer(), by="district"),
    )
    yield Job(
        "refit",
        ["refit", model, new, "--join", roll, "-o", folder / "refitted"],
        lambda: hedona.load(model).refit(new, join=roll),
    )


def request_seconds(model: Path, request: dict[str, object]) -> float:
    """Of a second request, since the first also builds the model's indexes."""
    from fastapi.testclient import TestClient

    client = TestClient(hedona.create_app(hedona.load(model)), "http://127.0.0.1")
    client.post("/v1/value", json=request).raise_for_status()
    return seconds(lambda: client.post("/v1/value", json=request))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs="+", default=[5000, 50_000])
    parser.add_argument("--jobs", nargs="+", help="only these, which must include fit")
    parser.add_argument("--commands-only", action="store_true")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print(f"| Records | Job | Command, s | Peak GB | Python, s | Service, s for {HOMES_A_REQUEST} homes |")
    print("|---|---|---|---|---|---|")
    for size in arguments.records:
        with tempfile.TemporaryDirectory() as scratch:
            write_city(size, Path(scratch))
            for job in jobs(Path(scratch)):
                if arguments.jobs and job.name not in arguments.jobs:
                    continue
                command, gigabytes = run_command(HEDONA, *job.words)
                call = served = ""
                if not arguments.commands_only:
                    call = f"{seconds(job.call):.1f}"
                    served = f"{request_seconds(Path(scratch, 'model'), job.request):.2f}" if job.request else ""
                print(f"| {size:,} | {job.name} | {command:.1f} | {gigabytes:.2f} | {call} | {served} |", flush=True)


if __name__ == "__main__":
    main()
