"""What a study's report says of the data that it rests on."""

from typing import Any

import numpy as np

from hedona.core.homes import Homes
from hedona.extractors.pipeline import InputPipeline, file_names


def about_data(pipeline: InputPipeline, sales: Homes, homes: Any = None) -> dict[str, Any]:
    """Facts for a study, as plain values. `homes` is the table that it valued, if that is not the sales'."""
    quotation = pipeline.schema.quotation
    days = np.empty(0) if sales.days is None else sales.days[sales.are_sales & ~np.isnan(sales.days)]
    data = {
        "files": list(pipeline.files),
        "sales": int(sales.are_sales.sum()),
        "days": [float(days.min()), float(days.max())] if len(days) else [],
        "is_rent": quotation.is_rent,
        "period": quotation.period,
        "homes_files": list(file_names(homes)),
    }
    return {"price_unit": quotation.currency, "labels": pipeline.schema.labels, "data": data}
