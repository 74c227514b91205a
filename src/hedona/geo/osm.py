"""The places in an OpenStreetMap extract, by kind."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely
from osmium.filter import IdFilter, KeyFilter

from hedona.core.errors import HedonaError

Tags = dict[str, str]

_MAIN_ROADS = ("motorway", "trunk", "primary", "secondary", "tertiary")
_ROADS = {*_MAIN_ROADS, *(f"{road}_link" for road in _MAIN_ROADS), "unclassified", "residential", "living_street"}
_POI_KEYS = ("amenity", "shop", "tourism", "office", "healthcare", "craft")
_STREET_FURNITURE = {
    *("bench", "waste_basket", "waste_disposal", "recycling", "post_box", "vending_machine", "drinking_water"),
    *("parking", "parking_space", "parking_entrance", "bicycle_parking", "motorcycle_parking", "shelter", "clock"),
    *("telephone", "grit_bin", "hunting_stand", "information", "vacant", "no"),
}
_KEYS = ("leisure", "education", "railway", "public_transport", "highway", *_POI_KEYS)


def _is_subway(tags: Tags) -> bool:
    is_station = tags.get("railway") == "station" or tags.get("public_transport") == "station"
    return is_station and (tags.get("station") == "subway" or tags.get("subway") == "yes")


def _is_rail(tags: Tags) -> bool:
    other_mode = _is_subway(tags) or tags.get("station") in ("funicular", "miniature")
    return tags.get("railway") in ("station", "halt") and (not other_mode or tags.get("train") == "yes")


KINDS: dict[str, Callable[[Tags], bool]] = {
    "park": lambda tags: tags.get("leisure") == "park",
    "school": lambda tags: "school" in (tags.get("amenity"), tags.get("education")),
    "subway": _is_subway,
    "rail": _is_rail,
    "stop": lambda tags: tags.get("highway") == "bus_stop" or tags.get("railway") == "tram_stop",
    "poi": lambda tags: any(key in tags and tags[key] not in _STREET_FURNITURE for key in _POI_KEYS),
    "road": lambda tags: tags.get("highway") in _ROADS and tags.get("area") != "yes",
}


@dataclass
class Extract:
    """A shape a place, with the tags that were asked for. `box` is the area that the file says it was cut to."""

    box: Any = None
    shapes: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    tags: dict[str, list[tuple[str | None, ...]]] = field(default_factory=lambda: defaultdict(list))


def is_osm_file(path: Path) -> bool:
    return path.name.lower().endswith((".pbf", ".osm", ".osm.gz", ".osm.bz2"))


def read_osm(path: Path, keep_tags: Collection[str] = ()) -> Extract:
    extract = Extract()
    try:
        box = osmium.FileProcessor(path, osmium.osm.NOTHING).header.box()
        if box.valid():
            extract.box = shapely.box(box.bottom_left.lon, box.bottom_left.lat, box.top_right.lon, box.top_right.lat)
        for tags, kinds, shape in _places(path):
            for kind in kinds if shape is not None else ():
                extract.shapes[kind].append(shape)
                extract.tags[kind].append(tuple(map(tags.get, keep_tags)))
    except (RuntimeError, osmium.InvalidLocationError) as error:
        raise HedonaError(f"{path} cannot be read as an OpenStreetMap extract (.pbf or .osm): {error}") from error
    return extract


class _OwnCoordinates:
    """A filter that notes the ways that carry their coordinates, as Overpass's `out geom` writes them.

    It runs before the nodes' locations are looked up, which would wipe them.
    """

    def __init__(self) -> None:
        self._pieces: dict[int, list[Any]] = {}

    def way(self, way: Any) -> None:
        own = any(node.location.valid() for node in way.nodes)
        self._pieces = {way.id: _pieces(way)} if own else {}

    def pieces_of(self, way: Any) -> list[Any]:
        return self._pieces.get(way.id) or _pieces(way)


def _places(path: Path) -> Iterator[tuple[Tags, list[str], Any]]:
    """A pass for each type of object, since not every service writes nodes before ways."""
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    own = _OwnCoordinates()

    def located(entity: Any, wanted: Any) -> Any:
        """Every node is kept for the ways that need it, whether it is wanted itself or not."""
        filters = (wanted, own, locations) if entity == osmium.osm.WAY else (locations, wanted)
        processor = osmium.FileProcessor(path, entity)
        for each in filters:
            processor = processor.with_filter(each)
        return processor

    def tagged(entity: Any) -> Iterator[tuple[Any, Tags, list[str]]]:
        for item in located(entity, KeyFilter(*_KEYS)):
            tags = dict(item.tags)
            if kinds := [kind for kind, applies in KINDS.items() if applies(tags)]:
                yield item, tags, kinds

    for node, tags, kinds in tagged(osmium.osm.NODE):
        if node.location.valid():
            yield tags, [kind for kind in kinds if kind != "road"], shapely.points(node.lon, node.lat)
    for way, tags, kinds in tagged(osmium.osm.WAY):
        yield tags, kinds, _shape(own.pieces_of(way), is_area="road" not in kinds)
    relations = [
        (tags, [kind for kind in kinds if kind != "road"], [part.ref for part in relation.members if part.type == "w"])
        for relation, tags, kinds in tagged(osmium.osm.RELATION)
        if tags.get("type") in ("multipolygon", "boundary", "site")
    ]
    wanted = IdFilter({member for _, _, members in relations for member in members if member > 0})
    pieces = {way.id: own.pieces_of(way) for way in located(osmium.osm.WAY, wanted)} if relations else {}
    for tags, kinds, members in relations:
        yield tags, kinds, _shape([piece for member in members for piece in pieces.get(member, ())], is_area=True)


def _pieces(way: Any) -> list[Any]:
    """The stretches of a way whose nodes are in the extract."""
    spots = [(spot.lon, spot.lat) if (spot := node.location).valid() else None for node in way.nodes]
    runs = [np.array(list(run)) for known, run in groupby(spots, lambda spot: spot is not None) if known]
    return [shapely.linestrings(run) if len(run) > 1 else shapely.points(run[0]) for run in runs]


def _shape(pieces: list[Any], *, is_area: bool) -> Any:
    """Rings that close become areas. What the extract's edge has cut open stays a line, and still counts."""
    if not pieces:
        return None
    outline = pieces[0] if len(pieces) == 1 else shapely.geometrycollections(pieces)
    if not is_area or (area := shapely.build_area(outline)).is_empty:
        return outline
    loose = [piece for piece in pieces if not area.covers(piece)] if len(pieces) > 1 else []
    return shapely.geometrycollections([area, *loose]) if loose else area
