"""The records of the baselines and the networks."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("fold_refits", "learners.refits:FoldRefitsState", "estimator whole without_fold"),
    Record("baseline", "learners.baselines.baseline:BaselineState", "predictors regression"),
    Record(
        "predictors",
        "learners.baselines.predictors:Predictors",
        "linear attributes level_means centre topics whitenings medians marked",
    ),
    Record("topics", "learners.baselines.predictors:Topics", "vocabulary directions"),
    Record("forest", "learners.baselines.forest:Nodes", "roots columns numbers children"),
    Record("line", "learners.baselines.ridge:Line", "least most slopes intercept"),
    Record("xgboost", "learners.baselines.xgboost:BoostedTrees", "encoded"),
    Record("network", "learners.networks.estimator:NetworkState", "settings layout target weights"),
    Record("network_target", "learners.networks.estimator:Target", "area smallest_area table mean deviation"),
    Record("standardiser", "learners.networks.table_inputs:Standardiser", "attributes centre mean deviation donors"),
    Record("green_layout", "learners.networks.green_layout:Layout", "image text spatial tuned_layers augment"),
    Record("green_image_layout", "learners.networks.green_layout:ImageLayout", "indicators pictures vit"),
    Record(
        "green_text_layout", "learners.networks.green_layout:TextLayout", "claims certificates texts placeholder bert"
    ),
    Record("green_spatial_layout", "learners.networks.green_layout:SpatialLayout", "table nodes points"),
    Record("mlp_layout", "learners.networks.baselines:Layout", "table pictures texts vocabulary"),
    Record("rental_layout", "learners.networks.rental:Layout", "table branches texts vocabulary"),
)
