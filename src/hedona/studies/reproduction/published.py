"""The figures that the papers print, by the labels of our rows."""

from collections.abc import Mapping, Sequence

Figures = Mapping[str, Mapping[str, float]]


def _rows(names: Sequence[str], rows: Mapping[str, Sequence[float]]) -> Figures:
    return {label: dict(zip(names, figures, strict=True)) for label, figures in rows.items()}


SRED_LISTINGS = 11_105
RENTAL_TABLE_4 = _rows(
    ("rmse", "rmse_median", "mae", "mae_median", "r2", "r2_median"),
    {
        "T": (0.148, 0.149, 0.109, 0.110, 0.744, 0.741),
        "T+OPI": (0.146, 0.146, 0.107, 0.107, 0.752, 0.757),
        "T+RPI": (0.156, 0.157, 0.116, 0.117, 0.716, 0.708),
        "T+CI": (0.168, 0.170, 0.126, 0.127, 0.668, 0.668),
        "T+SI": (0.144, 0.143, 0.106, 0.105, 0.756, 0.754),
        "T+OPI+SI": (0.137, 0.137, 0.101, 0.101, 0.779, 0.776),
    },
)
RENTAL_TABLE_5 = _rows(
    ("train_rmse", "rmse", "train_mae", "mae", "train_r2", "r2"),
    {
        "linear": (0.228, 0.221, 0.163, 0.159, 0.391, 0.422),
        "forest": (0.065, 0.144, 0.047, 0.105, 0.955, 0.753),
        "gbm": (0.100, 0.139, 0.076, 0.103, 0.884, 0.770),
        "xgboost": (0.026, 0.137, 0.017, 0.099, 0.993, 0.775),
        "T": (0.136, 0.149, 0.102, 0.113, 0.789, 0.736),
        "T+OPI+SI": (0.044, 0.136, 0.034, 0.101, 0.985, 0.783),
    },
)
GREEN_TABLES_2_AND_3 = _rows(
    ("mse", "mae", "rmse", "r2"),
    {
        "linear": (0.1258, 0.2814, 0.346, 0.6245),
        "ridge": (0.1047, 0.2241, 0.324, 0.6873),
        "forest": (0.0876, 0.2043, 0.288, 0.7386),
        "xgboost": (0.0718, 0.1847, 0.2688, 0.7854),
        "image only": (0.0905, 0.2132, 0.3015, 0.7298),
        "text only": (0.0866, 0.2088, 0.2860, 0.7412),
        "spatial only": (0.0779, 0.1953, 0.2710, 0.7673),
        "mlp": (0.0892, 0.2187, 0.2987, 0.7336),
        "cnn-mlp": (0.0723, 0.1986, 0.2689, 0.7841),
        "lstm-mlp": (0.0698, 0.1924, 0.2643, 0.7915),
        "cnn-lstm-mlp": (0.0615, 0.1889, 0.2480, 0.8162),
        "green-net": (0.0505, 0.1961, 0.226, 0.8491),
        "without attention": (0.0589, 0.2068, 0.2427, 0.8238),
        "without gating": (0.0613, 0.2115, 0.2476, 0.8167),
        "without image": (0.0668, 0.2186, 0.2585, 0.8003),
        "without text": (0.0639, 0.2141, 0.2528, 0.8091),
        "without spatial": (0.0745, 0.2298, 0.2730, 0.7774),
    },
)
GREEN_INTERVALS = _rows(("low", "high"), {"green-net": (0.0463, 0.0547), "xgboost": (0.0661, 0.0775)})
GREEN_AGAINST_XGBOOST: Figures = {"xgboost": {"t": 8.734, "wilcoxon": 0.0}}
GREEN_SEGMENTS = _rows(("mse", "rmse"), {"low": (0.0582, 0.2412), "high": (0.0466, 0.2158)})
GREEN_CHECKS = _rows(("mse",), {"8:1:1": (0.0505,), "7:2:1": (0.0512,), "6:2:2": (0.0528,), "cities": (0.0556,)})
GREEN_TABLE_4 = _rows(
    ("mean_log", "share_pct"),
    {
        "GVI": (0.065, 7.46),
        "NDVI": (0.058, 6.66),
        "LST": (-0.032, 3.67),
        "ViT visual feature": (0.081, 9.30),
        "energy-saving semantics": (0.063, 7.23),
        "water resource utilisation": (0.047, 5.40),
        "material friendliness": (0.041, 4.71),
        "green certification level": (0.079, 9.07),
        "distance to park": (-0.052, 5.97),
        "distance to subway": (-0.068, 7.81),
        "POI density": (0.082, 9.41),
        "road network density": (0.056, 6.43),
        "building age": (-0.06, 6.89),
        "area": (0.087, 9.99),
    },
)
# `share_pct` is the sum of the paper's own rows above. Its headline is the signed share.
GREEN_MODALITIES = _rows(
    ("mean_log", "signed_share_pct", "share_pct"),
    {"image": (0.172, 38.48, 27.09), "text": (0.23, 51.45, 26.41), "spatial": (0.045, 10.07, 46.50)},
)
GREEN_TABLE_5: Figures = {
    **_rows(
        ("text", "image", "spatial"),
        {"low": (42.16, 35.73, 22.11), "middle": (48.52, 37.95, 13.53), "high": (58.27, 33.18, 8.55)},
    ),
    "rising": {"text": 53.1},
    "falling": {"text": 48.2},
}
GREEN_STABILITY = _rows(("relative_sd_pct",), {"text": (2.31,), "image": (1.89,), "spatial": (1.15,)})
