"""Check on real sales that dirt does not move values. DATA holds markets/king-county and as-found/shanghai.csv."""

import argparse
import gzip
import logging
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import hedona
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline

Writer = Callable[[pl.DataFrame, Path], object]
GERMAN = {"date": "Verkaufsdatum", "price": "Kaufpreis", "bedrooms": "Schlafzimmer", "sqft_living": "Wohnfläche (ft²)"}
GERMAN |= {"yr_built": "Baujahr", "zipcode": "PLZ", "lat": "Breitengrad", "long": "Längengrad"}
FRENCH = {"date": "Date de vente", "price": "Prix", "bedrooms": "Chambres", "yr_built": "Année de construction"}
ITALIAN = {"date": "Data", "price": "Prezzo", "bathrooms": "Bagni", "zipcode": "CAP", "lat": "Latitudine"}
SPANISH = {"date": "Fecha", "price": "Precio", "bathrooms": "Baños", "zipcode": "Código postal", "long": "Longitud"}
CHINESE = {"id": "编号", "date": "成交日期", "price": "总价", "sqft_living": "建筑面积", "lat": "纬度", "long": "经度"}


def text(write: Callable[[pl.DataFrame], str], encoding: str = "utf-8") -> Writer:
    return lambda table, path: path.write_bytes(write(table).encode(encoding))


def spelt(table: pl.DataFrame, **spellings: Callable[[object], str]) -> pl.DataFrame:
    return table.with_columns(pl.Series(name, [spell(x) for x in table[name]]) for name, spell in spellings.items())


def cells(**spellings: Callable) -> Writer:
    return text(lambda table: spelt(table, **spellings).write_csv())


def dotted(number: float) -> str:
    return f"{number:,.0f}".replace(",", ".")


def german(table: pl.DataFrame) -> str:
    grouped = dict.fromkeys(["price", "sqft_living", "sqft_lot", "sqft_above", "sqft_basement"], dotted)
    local = spelt(table, date=lambda day: f"{day:%d.%m.%Y}", waterfront=["nein", "ja"].__getitem__, **grouped)
    return local.rename(GERMAN).write_csv(separator=";", decimal_comma=True)


def report(table: pl.DataFrame) -> str:
    body = table[:1000].write_csv() + "\n" + table[1000:].write_csv() + f"Total,,{table['price'].sum()}" + "," * 18
    return "House sales\nKing County, 2014 to 2015\n\n" + "".join(f",{line},\n" for line in body.splitlines())


FORMS: dict[str, Writer] = {
    "semicolons": text(lambda table: table.write_csv(separator=";")),
    "tabs, UTF-16": text(lambda table: table.write_csv(separator="\t"), "utf-16"),
    "spaces": text(lambda table: table.write_csv(separator=" ")),
    "BOM, CRLF": text(lambda table: table.write_csv(line_terminator="\r\n"), "utf-8-sig"),
    "CR": text(lambda table: table.write_csv(line_terminator="\r")),
    "Excel": lambda table, path: (
        table.write_excel(path.with_suffix(".xlsx")) and path.with_suffix(".xlsx").rename(path)
    ),
    "Parquet": lambda table, path: table.write_parquet(path),
    "JSON Lines": text(lambda table: table.write_ndjson()),
    "gzip": lambda table, path: path.write_bytes(gzip.compress(table.write_csv().encode())),
    "title, gaps, second header, totals": text(report),
    "headers in capitals": text(lambda table: table.rename(lambda name: name.upper().replace("_", " ")).write_csv()),
    "German, Windows-1252": text(german, "cp1252"),
    "French": text(lambda table: table.rename(FRENCH).write_csv()),
    "Italian": text(lambda table: table.rename(ITALIAN).write_csv()),
    "Spanish": text(lambda table: table.rename(SPANISH).write_csv(), "cp1252"),
    "Chinese, GB18030": text(lambda t: spelt(t, price=lambda x: f"{x / 1e4}万").rename(CHINESE).write_csv(), "gb18030"),
    "$450,000": cells(price="${:,.0f}".format, sqft_lot="{:,}".format, date="{:%m/%d/%Y}".format),
    "CHF 1'850.–": cells(price=lambda x: f"CHF {x:,.0f}.–".replace(",", "'"), date="{:%d %b %Y}".format),
    "450k, 3½": cells(price=lambda x: f"{x / 1000}k", floors=lambda x: f"{x:g}".replace(".5", "½")),
    "m² among ft²": cells(sqft_living=lambda x: f"{x * 0.09290304:.8f} m²" if x % 20 else f"{x:,} sq ft"),
    "n/a for unknown": cells(yr_renovated=lambda x: str(x or "n/a")),
    "-1 for unknown": cells(yr_renovated=lambda x: x or -1),
    "Excel serials": cells(date=lambda day: day.toordinal() - 693_594),
    "swapped": text(lambda table: table.with_columns(lat="long", long="lat").write_csv()),
}


def typed(path: Path) -> pl.DataFrame:
    return pl.read_csv(path).with_columns(pl.col("date").str.head(8).str.to_date("%Y%m%d"))


def are_same(homes: Homes, clean: Homes) -> bool:
    pairs = [(a.values, b.values) for a, b in zip(homes.columns.values(), clean.columns.values(), strict=True)]
    pairs += [(homes.ids, clean.ids), (homes.prices, clean.prices)]
    return all(np.array_equal(a, b) if a.dtype == object else np.allclose(a, b, 1e-12, 0, True) for a, b in pairs)


def check_forms(market: Path, valuer: hedona.Valuer) -> bool:
    clean = InputPipeline.fit(market / "train.csv", Inputs())[1]
    values = valuer.value(market / "test.csv")["value"].to_numpy()
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for name, write in FORMS.items():
            write(typed(market / "train.csv"), train := Path(folder, "train"))
            write(typed(market / "test.csv"), test := Path(folder, "test"))
            same = are_same(InputPipeline.fit(train, Inputs())[1], clean)
            gap = np.abs(valuer.value(test)["value"].to_numpy() / values - 1).max()
            print(f"{name:36} same sales: {same}, largest change in a value: {gap:.2%}")
            passed &= bool(same and gap < 1e-4)
    return passed


def score(valuer: hedona.Valuer, test: Path) -> tuple[float, float]:
    values, prices = valuer.value(test), pl.read_csv(test)["price"]
    return (values["value"] / prices).log().abs().mean(), (
        (values["low"] <= prices) & (prices <= values["high"])
    ).mean()


def check_wrong_prices(market: Path, valuer: hedona.Valuer) -> bool:
    sales = typed(market / "train.csv")
    rows, share = np.random.default_rng(0).permutation(len(sales)), len(sales) // 100
    prices = sales["price"].to_numpy().copy()
    prices[rows[:share]] *= 100
    prices[rows[share : 2 * share]] = 1
    dirty = hedona.Valuer().fit(pl.concat([sales.with_columns(price=prices), sales[rows[-200:]]]))
    (clean_error, clean_cover), (error, cover) = (score(model, market / "test.csv") for model in (valuer, dirty))
    print(f"clean: log MAE {clean_error:.4f}, coverage {clean_cover:.1%}, {len(valuer.excluded)} excluded")
    print(f"dirty: log MAE {error:.4f}, coverage {cover:.1%}, {len(dirty.excluded)} excluded of {2 * share + 200}")
    return error <= 1.02 * clean_error and cover >= 0.89


def cleaned_shanghai(path: Path) -> pl.DataFrame:
    """Cleaned for this one file, without Hedona."""
    table = pl.read_csv(path.read_bytes().decode("gb18030").encode(), infer_schema=False)

    def number(name: str, pattern: str = r"([\d.]+)") -> pl.Expr:
        return pl.col(name).str.extract(pattern).cast(float, strict=False)

    return table.select(
        number("总价") * 1e4,
        *(number(name) for name in ("房本面积", "产权年限", "建筑年代", "物业费", "所在楼层")),
        *(number(name).replace(0, None) for name in ("小区均价", "容积率", "绿化率")),
        *(number("房屋户型", rf"(\d+){room}").alias(room) for room in "室厅卫"),
        number("小区均价", r"(-?[\d.]+)%").alias("change"),
        pl.col("source_district", "房屋朝向", "装修情况", "所在商圈").rank("dense"),
        pl.col("所在楼层").str.head(1).rank("dense").alias("storey"),
    )


def check_shanghai(path: Path) -> bool:
    import lightgbm
    from sklearn.model_selection import KFold, cross_val_predict

    valuer, table = hedona.Valuer().fit(path), cleaned_shanghai(path)
    features, prices = table[:, 1:].to_numpy(), np.log(table["总价"].to_numpy())
    settings = {"categorical_feature": list(range(features.shape[1]))[-5:]}
    folds = KFold(5, shuffle=True, random_state=0)
    floor = cross_val_predict(lightgbm.LGBMRegressor(verbose=-1), features, prices, cv=folds, params=settings)
    error, schema = valuer.accuracy["log_mae"], valuer.pipeline.schema
    print(f"Shanghai: price {schema.price_column} in {schema.price_unit}, 单价 is {schema.roles['单价']}")
    print(
        f"out-of-fold log MAE {error:.4f} on {valuer.accuracy['sales']}, LightGBM {np.abs(floor - prices).mean():.4f}"
    )
    return error < np.abs(floor - prices).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["forms", "prices", "shanghai"])
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    market, passed = given.data / "markets/king-county", []
    if given.only != "shanghai":
        valuer = hedona.Valuer().fit(market / "train.csv")
        checks = {"forms": check_forms, "prices": check_wrong_prices}
        passed += [check(market, valuer) for name, check in checks.items() if given.only in (None, name)]
    if given.only in (None, "shanghai"):
        passed.append(check_shanghai(given.data / "as-found/shanghai.csv"))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
