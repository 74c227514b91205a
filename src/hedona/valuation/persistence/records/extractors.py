"""The records of what is measured from pictures, text, positions and dates."""

from hedona.valuation.persistence.records.record import Record

RECORDS = (
    Record("input_pipeline", "extractors.pipeline:InputPipeline", "schema crs latest_day extractors"),
    Record("pictures", "extractors.pictures:PictureFeatures", "kinds encoder sorter green_view placeholders"),
    Record("picture_encoder", "pictures.encoder:Encoder", "weights side trained_side width preprocessing"),
    Record("weights", "encoders.weights:Weights", "name revision"),
    Record("picture_sorter", "pictures.sorting:Sorter", "prompts labels directions"),
    Record("green_view", "pictures.green_view:GreenView", "side towards_green segmenter"),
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
    Record("series", "extractors.series:Series", "figures"),
    Record("series_figures", "extractors.series:Figures", "known values fresh_until"),
    Record("surroundings", "extractors.surroundings:Surroundings", "radii rasters layers places_given"),
    Record("rasters", "geo.rasters:RasterRecipe", "scenes files"),
    Record("scene", "geo.scenes:Scene", "name product bands thermal top_of_atmosphere"),
    Record("band", "geo.scenes:Band", "path index scale offset fill"),
    Record("thermal", "geo.indicators:Thermal", "k1 k2 wavelength_um atmosphere"),
    Record("atmosphere", "geo.indicators:Atmosphere", "transmittance upwelling downwelling"),
    Record("file_fingerprint", "geo.rasters:Fingerprint", "size sha256"),
    Record("place_layer", "geo.layers:Layer", "kind source shapes coverage"),
    Record("vocabulary", "text.tfidf:Vocabulary", "terms rarity tokeniser"),
    Record("tokeniser", "text.tokeniser:Tokeniser", "cleaner token stem_letters"),
    Record("text_cleaner", "text.cleaning:TextCleaner", "markup money money_mark"),
    Record("stated_area", "text.measures:StatedArea", "pattern square_foot_m2"),
)
