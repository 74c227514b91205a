"""The records of what is measured from pictures, text, positions and dates."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record(
        "input_pipeline", "extractors.pipeline:InputPipeline", "schema crs latest_day extractors layout written files"
    ),
    Record("record_layout", "records.layout:RecordLayout", "deed kind marks units land rows_per_part"),
    Record(
        "pictures", "extractors.pictures:PictureFeatures", "kinds encoder sorter green_view placeholders outdoors_apart"
    ),
    Record("picture_encoder", "pictures.encoder:Encoder", "weights side trained_side width preprocessing"),
    Record(
        "picture_preprocessing",
        "pictures.decoding:Preprocessing",
        "name background resampling reducing_gap min_contrast",
    ),
    Record("weights", "encoders.weights:Weights", "name revision"),
    Record("picture_sorter", "pictures.sorting:Sorter", "prompts labels directions rules"),
    Record(
        "sorting_rules",
        "pictures.sorting:SortingRules",
        "rooms no_building not_the_property scores montage_rooms exterior max_chance_not_property class_scale"
        " score_scale tie grounds",
    ),
    Record(
        "green_view",
        "pictures.green_view:GreenView",
        "side towards_green segmenter segmenter_side green_classes cropper cover_rule",
    ),
    Record(
        "street_cropper",
        "pictures.street_crops:StreetCropper",
        "name min_side min_sharpness grey_noise sphere_tolerance panorama_aspect max_crops",
    ),
    Record("cover_rule", "pictures.green_view:CoverRule", "smoothing threshold steepness"),
    Record(
        "text_embeddings",
        "extractors.text_embeddings:TextEmbeddings",
        "weights names tokens width cleaner max_characters",
    ),
    Record("green_text", "extractors.green_text:GreenText", "texts topics lexicon"),
    Record(
        "green_lexicon",
        "text.green_lexicon:GreenLexicon",
        "themes certificate_cues certificates scales energy_scheme national_scales denials line_break_tag tag"
        " grade_before_cue context",
    ),
    Record("certificate_pattern", "text.green_lexicon:CertificatePattern", "scheme pattern"),
    Record("grade_scale", "text.green_lexicon:GradeScale", "levels called voluntary ranks"),
    Record("national_scale", "text.green_lexicon:NationalScale", "scheme mention grade"),
    Record(
        "denials",
        "text.green_lexicon:Denials",
        "denial false_denial chinese_denial denied_after clause_end list_end affirmation equipped appliance max_words",
    ),
    Record("series", "extractors.series:Series", "figures delays"),
    Record("publication_delays", "extractors.series_files:PublicationDelays", "periodic weekly daily"),
    Record("series_figures", "extractors.series_files:Figures", "known values fresh_until"),
    Record("surroundings", "extractors.surroundings:Surroundings", "radii rasters layers places_given"),
    Record("rasters", "geo.sources:RasterRecipe", "scenes files min_clear_share"),
    Record("scene", "geo.sources:Scene", "name product bands thermal top_of_atmosphere"),
    Record("band", "geo.sources:Band", "path index scale offset fill"),
    Record("thermal", "geo.indicators:Thermal", "k1 k2 wavelength_um atmosphere"),
    Record("atmosphere", "geo.indicators:Atmosphere", "transmittance upwelling downwelling"),
    Record("file_fingerprint", "geo.sources:Fingerprint", "size sha256"),
    Record("place_layer", "geo.sources:Layer", "kind source shapes coverage measure column beads_per_radius"),
    Record("vocabulary", "text.tfidf:Vocabulary", "terms rarity tokeniser"),
    Record("tokeniser", "text.tokeniser:Tokeniser", "cleaner token stem_letters"),
    Record("text_cleaner", "text.cleaning:TextCleaner", "markup money money_mark"),
    Record("stated_area", "text.measures:StatedArea", "pattern square_foot_m2"),
)
