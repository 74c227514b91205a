"""The records of the baselines and the networks."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("fold_refits", "learners.refits:FoldRefitsState", "estimator whole without_fold"),
    Record("baseline", "learners.baselines.baseline:BaselineState", "predictors regression"),
    Record(
        "predictors",
        "learners.baselines.predictors:Predictors",
        "linear attributes level_means centre topics whitenings medians marked logs_area",
    ),
    Record("topics", "learners.baselines.predictors:Topics", "vocabulary directions"),
    Record("forest", "learners.baselines.forest:ForestNodes", "roots columns numbers children"),
    Record("line", "learners.baselines.ridge:LinearModel", "least=lowest most=highest slopes intercept"),
    Record("line_per_area", "learners.baselines.linear:PerAreaModel", "line area_place smallest_area"),
    Record("xgboost", "learners.baselines.xgboost:XgboostModel", "encoded"),
    Record("network", "learners.networks.estimator:NetworkState", "layout target weights"),
    Record("network_target", "learners.networks.estimator:Target", "area smallest_area table mean deviation"),
    Record(
        "standardiser",
        "learners.networks.table_inputs:Standardiser",
        "attributes centre mean deviation donors imputation_neighbours max_deviations",
    ),
    Record("cnn_layout", "learners.networks.branches:CnnLayout", "side max_pictures channels hidden_width width"),
    Record("lstm_layout", "learners.networks.branches:LstmLayout", "columns tokeniser vocabulary max_tokens width"),
    Record("frozen_layout", "learners.networks.frozen:FrozenLayout", "topics whitenings noise width"),
    Record("mlp_layout", "learners.networks.baselines:ConcatenationLayout", "table pictures text head_widths"),
    Record(
        "rental_layout",
        "learners.networks.rental:RentalLayout",
        "table table_widths pictures text unrelated_folder frozen",
    ),
    Record("green_layout", "learners.networks.green_layout:GreenLayout", "image text spatial fusion head_widths"),
    Record("green_image_layout", "learners.networks.green_layout:ImageLayout", "indicators vit frozen"),
    Record(
        "vit_layout",
        "learners.networks.green_layout:VitLayout",
        "columns weights tuned_layers side max_pictures augment width",
    ),
    Record(
        "green_text_layout",
        "learners.networks.green_layout:TextLayout",
        "claims certificates certificate_width bert frozen",
    ),
    Record(
        "bert_layout",
        "learners.networks.green_layout:BertLayout",
        "columns tokeniser placeholder weights tuned_layers max_tokens width",
    ),
    Record(
        "green_spatial_layout",
        "learners.networks.green_layout:SpatialLayout",
        "table nodes points radius_m max_neighbours self_loops width",
    ),
    Record(
        "green_fusion_layout",
        "learners.networks.green_layout:FusionLayout",
        "width attention heads gating gate_widths temperature",
    ),
)
