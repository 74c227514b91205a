"""Answers to requests, by the same calls that the command line makes. Nothing here knows of HTTP."""

import logging
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes, Tag
from hedona.core.options import Inputs
from hedona.report.documents import HomeReporter
from hedona.report.language import Language
from hedona.service.form_layout import FormLayout
from hedona.service.left_out import left_out_pictures
from hedona.service.request_errors import MAX_PROBLEMS, RequestError
from hedona.service.sheets import Tally, value_sheet
from hedona.service.summary import Summariser
from hedona.service.uploads import UploadedPictures, UploadedTable
from hedona.service.value_requests import ValueRequest
from hedona.tables.io.reading import read_table
from hedona.tables.parsing.positions import NO_POSITION
from hedona.tables.schema import PLACE_ROLES, TIME_ROLES, Role
from hedona.valuation.engine import Batch
from hedona.valuation.terms import ALL_DRIVERS, AsOf, Terms
from hedona.valuation.valuations import Valuation, Valuations
from hedona.valuation.valuer import Valuer, engine_of

logger = logging.getLogger(__name__)

_CANNOT_MEASURE = "The service cannot read pictures, texts or maps at present. Whoever runs it can see why in its log."


def _flag_codes(flags: list[Flag]) -> dict[str, Any]:
    return {"flag_codes": [{"code": flag.code.value, "column": flag.column or None} for flag in flags]}


def _explanation(language: Language, valuation: Valuation) -> dict[str, Any]:
    drivers = [
        asdict(driver)
        | {
            "label": language.label(driver.source),
            "entry": language.entry(driver.source, valuation.home, valuation.cells),
        }
        for driver in valuation.drivers
    ]
    return {
        **valuation.figures,
        **_flag_codes(valuation.flags),
        "notes": language.flag_sentences(valuation.flags),
        "typical_value": valuation.typical_value,
        "drivers": drivers,
        "comparables": valuation.comparables,
    }


class Handlers:
    """What each route does with a request that has been read."""

    def __init__(self, valuer: Valuer, inputs: Inputs, language: Language, layout: FormLayout) -> None:
        self._engine = engine_of(valuer)
        self._reporter = HomeReporter(valuer)
        self._language = language
        self._summariser = Summariser(valuer.model, language, layout)
        self._inputs = inputs
        self._schema = valuer.pipeline.schema
        fields = self._schema.fields
        self.picture_columns = [field.header for field in fields if field.role is Role.PICTURE]
        self._faults = {Flag(FlagCode.UNREADABLE, f.header): ([f.header], "cannot be read") for f in fields}
        if dates := [field.header for field in fields if field.role in TIME_ROLES]:
            self._faults.setdefault(Flag(FlagCode.UNREADABLE, "date"), (dates, "cannot be read as a date"))
        self._faults[NO_POSITION] = ([f.header for f in fields if f.role in PLACE_ROLES], "does not give a real place")

    def warm_up(self, typical: Mapping[str, Any]) -> Valuations:
        """Value one home in full, which builds the indexes and finds moved files before any visitor does."""
        terms = Terms(comparables=1, drivers=ALL_DRIVERS)
        return next(self._engine.value_table([typical], self._inputs, terms))

    def _refuse_faults(self, homes: Homes) -> None:
        """What a file would get a flag for, and go on, is refused in a request: its sender can put it right."""
        faults = [(*self._faults[flag], applies) for flag, applies in homes.flags.items() if flag in self._faults]
        faults += [([name], "cannot be below 0", area.values < 0) for name, area in homes.tagged(Tag.AREA).items()]
        problems = [
            (("homes", row, name), f"'{name}' {fault}.")
            for names, fault, applies in faults
            for row in np.flatnonzero(applies)[:MAX_PROBLEMS].tolist()
            for name in names
        ]
        if problems:
            raise RequestError(problems)

    def _check_date(self, as_of: AsOf) -> None:
        if as_of and self._engine.pipeline.latest_day is None:
            raise RequestError.of("The model's sales have no dates, so it cannot value at 'as_of'.", "as_of")

    def _read(self, request: ValueRequest, pictures: UploadedPictures) -> Batch:
        """Fields are checked before any picture is encoded."""
        self._check_date(request.terms.as_of)
        table = read_table(request.homes, self._inputs)
        is_checked = False

        def checked_with_pictures(homes: Homes) -> Homes:
            nonlocal is_checked
            self._refuse_faults(homes)
            is_checked = True
            return homes.with_columns(pictures.columns)

        try:
            return self._engine.read(
                table, request.homes, self._inputs, request.terms, before_extractors=checked_with_pictures
            )
        except HedonaError as error:
            if not is_checked:
                raise
            # What fails after the checks is the service's own, such as an encoder that has moved.
            logger.error("%s", error)
            raise RequestError.of(_CANNOT_MEASURE, status=503) from error

    def values(self, request: ValueRequest, pictures: UploadedPictures) -> dict[str, Any]:
        if not request.homes:
            return {"values": []}
        rows = []
        for part in self._engine.value_in_parts(self._read(request, pictures), request.terms):
            for row, flags in zip(part.frame().to_dicts(), part.flags_by_home(), strict=True):
                rows.append(row | _flag_codes(flags))
        return {"values": rows}

    def explanations(self, request: ValueRequest, pictures: UploadedPictures) -> dict[str, Any]:
        if not request.homes:
            return {"explanations": []}
        valuations = self._engine.value(self._read(request, pictures), request.terms)
        return {"explanations": [_explanation(self._language, valuation) for valuation in valuations.by_home()]}

    def _one_home(self, request: ValueRequest, pictures: UploadedPictures) -> Valuations:
        valuations = self._engine.value(self._read(request, pictures), request.terms)
        if valuations.figures["value"][0] is None:
            raise RequestError.of("Fill in at least one fact about the home.", "homes", 0)
        return valuations

    def summary(self, request: ValueRequest, pictures: UploadedPictures) -> dict[str, Any]:
        [valuation] = self._one_home(request, pictures).by_home()
        left_out = left_out_pictures(self._engine.pipeline, self._inputs, pictures, valuation.home)
        summary = self._summariser.summary(valuation, request.terms.level, request.against)
        return summary | {"pictures_left_out": list(left_out)}

    def report(self, request: ValueRequest, pictures: UploadedPictures) -> bytes:
        with tempfile.TemporaryDirectory(prefix="hedona-") as folder:
            path = Path(folder) / "report.html"
            return self._reporter.write(self._one_home(request, pictures), path, request.title).read_bytes()

    def workbook(self, upload: UploadedTable, as_of: date | None, folder: Path) -> tuple[bytes, Tally]:
        self._check_date(as_of)
        return value_sheet(self._engine, self._inputs, upload, as_of, folder)
