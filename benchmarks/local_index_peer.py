"""hpipy's indexes of Seattle's resales, for local_index.py. It runs in a virtualenv that has hpipy.

Usage: python benchmarks/local_index_peer.py TRAIN.csv OUTPUT.csv VINTAGE...
"""

import sys

import numpy as np
import pandas as pd
from hpipy.price_index import HedonicIndex, RepeatTransactionIndex

# As in hpipy's own example: monthly, on log prices.
SETTINGS = {
    "prop_id": "pinx",
    "trans_id": "sale_id",
    "price": "sale_price",
    "date": "sale_date",
    "periodicity": "M",
    "log_dep": True,
    "smooth": True,
}
ATTRIBUTES = ["log_area", "log_lot", "beds", "baths", "bldg_grade", "age", "is_townhouse", "latitude", "longitude"]
METHODS = {
    "repeat sales": (RepeatTransactionIndex, {"estimator": "robust"}),
    # Its robust hedonic fit stops after 20 iterations, which leaves the index flat on these sales.
    "hedonic": (HedonicIndex, {"estimator": "base", "dep_var": "price", "ind_var": ATTRIBUTES}),
}
MIN_SALES = 100


def indexes(sales: pd.DataFrame, segment: str, vintage: str) -> list[pd.DataFrame]:
    """Each method's index of these sales, as estimated and as smoothed."""
    frames = []
    first_month = sales["sale_date"].min().replace(day=1)
    for name, (method, settings) in METHODS.items():
        built = method.create_index(sales.copy(), **SETTINGS, **settings)
        for form, levels in (("", built.value), (", smoothed", built.smooth)):
            label = f"hpipy {name}, {'city' if segment == 'all' else 'by area'}{form}"
            months = pd.date_range(first_month, periods=len(levels), freq="MS")
            columns = {"method": label, "segment": segment, "vintage": vintage, "date": months}
            frames.append(pd.DataFrame(columns | {"index": np.asarray(levels, float)}))
    return frames


def main(train: str, output: str, *vintages: str) -> None:
    sales = pd.read_csv(train, parse_dates=["sale_date"])
    sales = sales.assign(
        log_area=np.log(sales["tot_sf"]),
        log_lot=np.log(sales["lot_sf"]),
        is_townhouse=(sales["use_type"] == "townhouse").astype(float),
    )
    frames = []
    for vintage in vintages:
        known = sales[sales["sale_date"] < vintage]
        frames += indexes(known, "all", vintage)
        for area, local in known.groupby("area"):
            if len(local) >= MIN_SALES:
                frames += indexes(local, str(area), vintage)
    pd.concat(frames).to_csv(output, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
