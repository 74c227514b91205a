"""An evaluation's tables, as both the terminal and the report show them."""

from hedona.report.formatting import BLANK, label, number, percent
from hedona.report.page import Table
from hedona.report.ratios import ratio_table
from hedona.report.studies.rows import Naming, Row, grouped, interval, tabulate
from hedona.studies.evaluation import Evaluation

MAX_COLUMNS_LISTED = 8


def log_errors(evaluation: Evaluation) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Model": row["model"],
            "Sales": f"{row['n']:,}",
            "Log MAE": number(row["log_mae"], 4),
            "95% interval": interval(row["log_mae_low"], row["log_mae_high"], 3),
            "Log RMSE": number(row["log_rmse"], 4),
            "R²": number(row["log_r2"], 3),
            "Training MAE": number(row.get("train_log_mae"), 4),
            "Training RMSE": number(row.get("train_log_rmse"), 4),
            "Training R²": number(row.get("train_log_r2"), 3),
        }

    return tabulate("Errors in log price", map(cells, evaluation.rows("metrics")))


def percentage_errors(evaluation: Evaluation) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Model": row["model"],
            "Median error": percent(row["mdape"]),
            "Within 10%": percent(row["ppe10"]),
            "Within 20%": percent(row["ppe20"]),
            "Bias": percent(row["bias"], signed=True),
            f"In {100 * evaluation.facts['level']:g}% range": percent(row["coverage"]),
            "Range's width": percent(row["width"]),
        }

    return tabulate("Errors as shares of the price", map(cells, evaluation.rows("metrics")))


def over_seeds(evaluation: Evaluation) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Model": row["model"],
            "Mean": number(row["mean"], 4),
            "Median": number(row["median"], 4),
            "95% interval": interval(row["low"], row["high"], 4),
        }

    seeds = len(evaluation.facts["seeds"])
    if seeds == 1:
        return None
    rows = evaluation.summary.filter(measure="log_mae").to_dicts()
    return tabulate(f"Log MAE over {seeds} seeds", map(cells, rows))


def comparisons(evaluation: Evaluation, name: Naming = label) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Model": row["model"],
            "Verdict": name(row["verdict"]),
            "Difference in log MAE": number(row["difference"], 4, signed=True),
            "95% interval": interval(row["low"], row["high"], 4, signed=True),
            "p, paired t": _p_value(row["t_p"]),
            "p, Wilcoxon": _p_value(row["wilcoxon_p"]),
        }

    rows = [cells(row) for row in evaluation.rows("comparisons") if row["measure"] == "log_mae"]
    note = "The verdict comes from a bootstrap of homes in spatial blocks, since folds are not independent."
    return tabulate(f"Against {evaluation.metrics['model'][0]}", rows, note, text_columns=2)


def _p_value(p: float | None) -> str:
    return BLANK if p is None else f"{p:.2g}"


def ablation(evaluation: Evaluation, measure: str = "mae", name: Naming = label) -> Table | None:
    """What each modality adds, in log MAE or log RMSE. The verdict is on the MAE."""
    gain = "gain" if measure == "mae" else f"{measure}_gain"

    def cells(row: Row) -> dict[str, str]:
        return {
            "Modality": name(row["modality"]),
            **({"Verdict": name(row["verdict"])} if measure == "mae" else {}),
            "With": number(row[f"log_{measure}"], 4),
            "Removed": number(row[f"log_{measure}_without"], 4),
            "Shuffled": number(row[f"log_{measure}_shuffled"], 4),
            "Gain": number(row[gain], 4, signed=True),
            "95% interval": interval(row[f"{gain}_low"], row[f"{gain}_high"], 4, signed=True),
        }

    title = f"What each modality adds to {evaluation.metrics['model'][0]}, in log {measure.upper()}"
    return tabulate(title, map(cells, evaluation.rows("ablation")), text_columns=2 if measure == "mae" else 1)


def importance(evaluation: Evaluation) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Model": row["model"],
            "Column": row["column"],
            "Rise": number(row["importance"], 4, signed=True),
            "95% interval": interval(row["low"], row["high"], 4, signed=True),
        }

    by_model = grouped(evaluation.rows("importance"), "model")
    leading = [cells(row) for rows in by_model.values() for row in rows[:MAX_COLUMNS_LISTED]]
    return tabulate("Rise in log MAE when a column is shuffled", leading, text_columns=2)


def tuning(evaluation: Evaluation) -> Table | None:
    def cells(row: Row) -> dict[str, str]:
        return {
            "Model": row["model"],
            "Fold": row["fold"],
            "Stage": str(row["stage"]),
            "Settings": row["settings"],
            "Validation log MSE": number(row["log_mse"], 4),
        }

    chosen = [cells(row) for row in evaluation.rows("tuning") if row["chosen"]]
    return tabulate("Settings chosen by tuning", chosen, text_columns=4, wide=True)


def terminal_tables(evaluation: Evaluation) -> list[Table | None]:
    """What `hedona evaluate` prints."""
    return [
        log_errors(evaluation),
        percentage_errors(evaluation),
        *(ratio_table(row, f"Ratio study of {row['model']}") for row in evaluation.rows("metrics")),
        over_seeds(evaluation),
        comparisons(evaluation, str),
        ablation(evaluation, "mae", str),
        ablation(evaluation, "rmse", str),
        importance(evaluation),
        tuning(evaluation),
    ]
