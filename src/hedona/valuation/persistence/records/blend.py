"""The records of the default learner and of its inputs."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("picture_mixes", "learners.blend.picture_mixes:PictureMixesState", "mixes blends"),
    Record(
        "blend",
        "learners.blend.model:BlendState",
        "encoder log_prices folds properties process neighbour_search features members weights",
    ),
    Record(
        "design_encoder",
        "preprocessing.design_matrix:DesignEncoder",
        "numbers scalers marked_missing categories max_dense_levels placement vocabularies whitenings picture_scalers "
        "deal_estimates picture_bases",
    ),
    Record("deal_estimate", "preprocessing.deal_estimates:DealEstimate", "place intercept slopes"),
    Record("attributes", "preprocessing.attributes:Attributes", "numbers levels"),
    Record("rank_scaler", "preprocessing.scaling:RankScaler", "knots scores"),
    Record("whitening", "preprocessing.whitening:Whitening", "mean spread directions"),
    Record("picture_basis", "preprocessing.picture_basis:PictureBasis", "axes landmarks decay mixing"),
    Record("column_values", "preprocessing.number_features:ColumnValues", "columns"),
    Record("text_summary", "preprocessing.number_features:TextSummary", "column topics"),
    Record("area_in_text", "preprocessing.number_features:AreaInText", "columns rule"),
    Record("map_plane", "preprocessing.placement:MapPlane", "centre"),
    Record(
        "postcode_line",
        "preprocessing.placement:PostcodeLine",
        "column codes places_m last_character_m growth_a_character max_differing_characters",
    ),
    Record(
        "gaussian_process",
        "learners.blend.gaussian_process.model:GaussianProcessState",
        "mean deviation dense plane solutions",
    ),
    Record("solution", "learners.blend.gaussian_process.model:Solution", "kernel folds leading cuts tiles"),
    Record(
        "tile",
        "learners.blend.gaussian_process.model:Tile",
        "rows weights slopes block_slopes rising_slopes area_block_slopes",
    ),
    Record("cuts", "learners.blend.gaussian_process.tiling:Cuts", "axes thresholds children half_widths"),
    Record(
        "kernel",
        "learners.blend.gaussian_process.kernel:Kernel",
        "terms broad_weights local_weights scale_slopes linear_variances block_variances constant noise_level "
        "noise_slopes noise_floor max_tilt grid max_exponent rising area_slope",
    ),
    Record(
        "kernel_term",
        "learners.blend.gaussian_process.factors:KernelTerm",
        "name amplitude length_m matern=broad gaussian=local scaled",
    ),
    Record("rising_column", "learners.blend.gaussian_process.rising:RisingColumn", "place sign knots bend_variance"),
    Record("area_slope", "learners.blend.gaussian_process.kernel:AreaSlope", "column variance block_count"),
    Record("neighbour_search", "learners.blend.neighbourhoods:NeighbourSearch", "count area_elasticity kind kinds"),
    Record("own_attributes", "learners.blend.tree_features:OwnAttributes", "hidden"),
    Record("rotated_coordinates", "learners.blend.tree_features:RotatedCoordinates", "degrees"),
    Record("embedding_summaries", "learners.blend.tree_features:EmbeddingSummaries", ""),
    Record("ngram_presence", "learners.blend.tree_features:NgramPresence", "ngrams"),
    Record("neighbour_prices", "learners.blend.tree_features:NeighbourPrices", "counts variance_count softening_m"),
    Record("place_prices", "learners.blend.tree_features:PlacePrices", "columns"),
    Record("neighbour_distances", "learners.blend.tree_features:NeighbourDistances", "ranks"),
    Record("process_prediction", "learners.blend.tree_features:ProcessPrediction", ""),
    Record("robust_process", "learners.blend.members:RobustProcess", ""),
    Record("boosted_trees", "learners.blend.members:BoostedTrees", "inputs process_share fits"),
    Record("trees", "learners.boosting:Trees", "leaf_values trees features thresholds nan_goes_left left_leaves"),
)
