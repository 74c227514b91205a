"""The records of the sales, the market index and the ranges."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("saved_model", "valuation.persistence.saved_model:SavedModel", "pipeline fitted calibrated learner"),
    Record(
        "fitted",
        "valuation.point_model:Fitted",
        "name seed settings screen keep sales excluded reasons properties folds index extrapolation",
    ),
    Record("homes", "core.homes:Homes", "rows columns ids prices property_ids prior_prices prior_days left_out"),
    Record("column", "core.homes:Column", "kind values modality source tags unit levels"),
    Record(
        "market_index",
        "valuation.market_index.index:MarketIndex",
        "exists first_day last_day middle_day days levels errors",
    ),
    Record(
        "area_extrapolation",
        "valuation.beyond_sales:AreaExtrapolation",
        "column smallest largest elasticity elasticity_deviation",
    ),
    Record(
        "calibrated",
        "valuation.calibrating:Calibrated",
        "held_out fold_corrections under_review uncertainty agreement plausibility inference scatter_rates history "
        "second_order_drivers",
    ),
    Record(
        "agreement",
        "core.properties.agreement:Agreement",
        "chances chance_for_one_home max_apart_m same_pin_m same_pin_log_odds",
    ),
    Record(
        "history",
        "valuation.history:HistoryModel",
        "surprise_knots age_knots shares error_slopes typical_scale resales scale_power max_sales recency_years "
        "several_sales_gain same_sale_years lasting_share_of_facts max_surprise_deviations max_years_outside",
    ),
    Record("plausibility", "valuation.facts.plausibility:Plausibility", "never_negative postcodes rough_decimals"),
    Record("postcode_areas", "valuation.facts.plausibility:PostcodeAreas", "column codes centres reaches_m"),
    Record(
        "fact_inference",
        "valuation.facts.inference:FactInference",
        "blanks surrogate pool max_donors area_step same_building_m deviation_a_donor likeness_scale "
        "min_importance variance_prior_sales max_fall_a_step",
    ),
    Record("blank_rule", "valuation.facts.blanks:BlankRule", "columns has_meaning surprises max_surprise"),
    Record(
        "surrogate",
        "valuation.facts.surrogate:Surrogate",
        "scalers slopes near_covariance district_covariance market_covariance penalty",
    ),
    Record("level_scores", "valuation.facts.surrogate:LevelScores", "levels scores"),
    Record("pool_rule", "valuation.facts.ladder:PoolRule", "size sales_from_above half_weight_rank"),
    Record("scatter_rates", "valuation.facts.scatter:ScatterRates", "placed unplaced"),
    Record(
        "uncertainty",
        "valuation.intervals.uncertainty:Uncertainty",
        "evidence_rule features attributes error_model missing_data training_range assumptions shared_points "
        "calibration held_out_scales",
    ),
    Record("evidence_rule", "valuation.intervals.evidence:EvidenceRule", "neighbours max_size_quantile added_size"),
    Record("nearby_sales", "valuation.intervals.features:NearbySales", "ranks offset_m count softening_m"),
    Record("district_errors", "valuation.intervals.features:DistrictErrors", "column prior_sales"),
    Record("price_tier", "valuation.intervals.features:PriceTier", "typical_log_price"),
    Record("learner_uncertainty", "valuation.intervals.features:LearnerUncertainty", ""),
    Record("lacking", "valuation.intervals.features:Lacking", "columns"),
    Record("years_ago", "valuation.intervals.features:YearsAgo", "recent_day"),
    Record(
        "error_scale",
        "valuation.intervals.error_model:ErrorScaleModel",
        "centres scales slopes trees max_score min_multiple",
    ),
    Record("missing_data_penalty", "valuation.intervals.missing_data:MissingDataPenalty", "gaps"),
    Record("gap", "valuation.intervals.missing_data:Gap", "name columns excess"),
    Record(
        "training_range",
        "valuation.intervals.extrapolation:TrainingRange",
        "limits levels usual_reach_m far_m fading_reaches",
    ),
    Record("assumptions", "valuation.intervals.uncertainty:Assumptions", "outside_excess unseen_excess remote_excess"),
    Record(
        "shared_points",
        "valuation.intervals.shared_points:SharedPoints",
        "coarse_points coarse_excess block_rates unsold_block_excess same_point_m",
    ),
    Record("block_rates", "valuation.intervals.shared_points:BlockRates", "column levels rates"),
    Record("calibration", "valuation.intervals.conformal:Calibration", "scores chances tail_degrees"),
)
