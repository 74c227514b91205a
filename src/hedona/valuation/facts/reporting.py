"""Telling a user which facts were inferred, and which of them are worth finding out."""

import numpy as np

from hedona.core.arrays import Array, Bools, Ints
from hedona.core.flags import SEPARATOR, Flag, FlagCode
from hedona.core.homes import POSITION, Homes, Tag
from hedona.valuation.facts.inference import Completer, by_pattern

NO_COORDINATES = Flag(FlagCode.NO_MODALITY, "coordinates")
FACTS_INFERRED = Flag(FlagCode.FACTS_INFERRED)
# A home that lacks more facts than this has one flag for them all, and names only the few that matter most.
MAX_FACTS_NAMED = 3
# A fact is worth asking for if it would remove this share of the variance of an average error.
MIN_GAIN_SHARE = 0.02


def with_fact_flags(homes: Homes, untold: Bools, completer: Completer) -> dict[Flag, Bools]:
    """The homes' flags, with those for what each home lacks in the place of those for absent columns."""
    fact_sources = {homes.source_of(name) for name in completer.facts}
    flags = {
        flag: applies
        for flag, applies in homes.flags.items()
        if flag.code is not FlagCode.NOT_GIVEN or flag.column not in fact_sources
    }

    def add(flag: Flag, rows: Bools | Ints) -> None:
        flags[flag] = flags.get(flag, np.zeros(len(homes), bool)).copy()
        flags[flag][rows] = True

    if homes.position is not None:
        flags[NO_COORDINATES] = np.isnan(homes.position[:, 0])
    for name, area in homes.tagged(Tag.AREA).items():
        add(Flag(FlagCode.NOT_GIVEN, homes.source_of(name)), area.missing)
    for rows in by_pattern(untold):
        gains = completer.gains(untold[rows[0]])
        names = [name for name, is_untold in zip(completer.facts, untold[rows[0]], strict=True) if is_untold]
        by_gain = sorted(names, key=lambda name: -gains.get(name, 0))
        sources = list(dict.fromkeys(homes.source_of(name) for name in by_gain if _is_named(homes, name)))
        for source in sources[:MAX_FACTS_NAMED]:
            add(Flag(FlagCode.NOT_GIVEN, source), rows)
        if len(sources) > MAX_FACTS_NAMED:
            add(FACTS_INFERRED, rows)
    return flags


def facts_to_ask_for(homes: Homes, untold: Bools, completer: Completer, usual_variance: float) -> Array:
    """For each home, the untold facts that would narrow its range most, best first, as one text."""
    texts = np.full(len(homes), "", object)
    for rows in by_pattern(untold):
        gains = completer.gains(untold[rows[0]])
        by_gain = sorted(gains, key=lambda name: -gains[name])
        worthwhile = [name for name in by_gain if gains[name] >= MIN_GAIN_SHARE * usual_variance]
        sources = dict.fromkeys("coordinates" if name == POSITION else homes.source_of(name) for name in worthwhile)
        texts[rows] = SEPARATOR.join(list(sources)[:MAX_FACTS_NAMED])
    return texts


def _is_named(homes: Homes, name: str) -> bool:
    """A missing position has a flag of its own. With one, districts and surroundings follow from it."""
    modality = homes.columns[name].modality
    return modality == "attributes" or (modality == "location" and homes.position is None)
