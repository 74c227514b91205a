"""The records of the default learner and of its inputs."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("picture_mixes", "learners.blend.picture_mixes:PictureMixesState", "mixes blends"),
    Record(
        "blend",
        "learners.blend.model:BlendState",
        "designer=design_encoder own_features log_prices folds properties process price_trees residual_trees weights",
    ),
    Record("trees", "learners.boosting:Trees", "leaf_values trees features thresholds nan_goes_left left_leaves"),
    Record("attributes", "preprocessing.attributes:Attributes", "numbers levels"),
    Record("whitening", "preprocessing.design_matrix:Whitening", "mean spread directions"),
    Record(
        "design_encoder",
        "preprocessing.design_matrix:DesignEncoder",
        "attributes scales sometimes_missing postcodes vocabularies topics whitenings picture_scales centre dated",
    ),
    Record("rank_scaler", "preprocessing.scaling:RankScaler", "knots scores"),
    Record("postcode_line", "preprocessing.postcodes:PostcodeLine", "column codes places_m"),
    Record("own_features", "learners.blend.tree_features:OwnFeatures", "ngrams"),
    Record(
        "gaussian_process",
        "learners.blend.gaussian_process.model:GaussianProcessState",
        "mean spread dense plane solutions",
    ),
    Record("solution", "learners.blend.gaussian_process.model:Solution", "kernel views leading cuts tiles"),
    Record("tile", "learners.blend.gaussian_process.model:Tile", "rows weights slopes block_slopes"),
    Record("cuts", "learners.blend.gaussian_process.tiling:Cuts", "axes thresholds children"),
    Record(
        "kernel",
        "learners.blend.gaussian_process.kernel:Kernel",
        "amplitudes lengths_m broad_weights local_weights linear_variances block_variances "
        "noise_level noise_slopes scale_slopes",
    ),
)
