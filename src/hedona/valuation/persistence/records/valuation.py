"""The records of the sales, the market index and the ranges."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("saved_model", "valuation.persistence.saved_model:SavedModel", "pipeline fitted learner"),
    Record(
        "fitted",
        "valuation.price_model:Fitted",
        "name seed settings sales excluded reasons properties folds index held_out uncertainty screen keep",
    ),
    Record("homes", "core.homes:Homes", "rows columns ids prices property_ids prior_prices prior_days left_out"),
    Record("column", "core.homes:Column", "kind values modality source tags unit levels"),
    Record("market_index", "valuation.market_index.index:MarketIndex", "exists first_day last_day days levels errors"),
    Record(
        "uncertainty", "valuation.intervals.uncertainty:Uncertainty", "spread gaps support calibration held_out_spread"
    ),
    Record("error_scale", "valuation.intervals.error_model:ErrorScaleModel", "centres scales slopes trees"),
    Record("missing_data_penalty", "valuation.intervals.missing_data:MissingDataPenalty", "gaps joint_excess"),
    Record("gap", "valuation.intervals.missing_data:Gap", "name columns is_attribute excess"),
    Record("training_range", "valuation.intervals.extrapolation:TrainingRange", "limits levels usual_reach_m"),
    Record("calibration", "valuation.intervals.conformal:Calibration", "scores chances"),
)
