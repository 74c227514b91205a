"""Drawn pictures of the generated town. They show what its table does not: condition, plot and street trees."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from hedona.core.progress import track
from hedona.demo.town import Town

SIDE = 224
Colour = tuple[int, int, int]
WHITE = (245, 245, 242)
DARK = (45, 42, 42)
STEEL = (165, 168, 172)
GLASS = (190, 220, 240)
SKY = (150, 195, 238)
WOOD = (150, 105, 65)
ROOF = (150, 72, 55)
ROAD = (98, 98, 102)
LAWN = (105, 155, 75)
LEAF = (48, 108, 46)


class _Canvas:
    """Draws in hundredths of the side, with a little chance in every colour."""

    def __init__(self, rng: np.random.Generator, ground: Colour) -> None:
        self.rng = rng
        self.picture = Image.new("RGB", (SIDE, SIDE), ground)
        self.pen = ImageDraw.Draw(self.picture, "RGBA")

    def _vary(self, colour: Colour) -> Colour:
        shift = int(self.rng.integers(-8, 9))
        red, green, blue = (min(max(part + shift, 0), 255) for part in colour)
        return red, green, blue

    def box(self, colour: Colour, *corners: float, radius: int = 0) -> None:
        self.pen.rounded_rectangle(_scale(corners), radius, self._vary(colour), (0, 0, 0, 70))

    def shape(self, colour: Colour, *points: float) -> None:
        self.pen.polygon(_scale(points), self._vary(colour))

    def oval(self, colour: Colour, x: float, y: float, across: float, down: float, opacity: int = 255) -> None:
        self.pen.ellipse(_scale((x - across, y - down, x + across, y + down)), (*self._vary(colour), opacity))

    def lines(self, *points: float) -> None:
        self.pen.line(_scale(points), (0, 0, 0, 45))

    def crown(self, x: float, y: float, radius: float) -> None:
        self.oval(LEAF, x, y, 0.8 * radius, 0.8 * radius)
        for across, down, light in self.rng.normal(0, (0.42 * radius, 0.42 * radius, 1), (45, 3)):
            self.oval(_mix((20, 65, 25), (95, 155, 65), _share(light)), x + across, y + down, radius / 6, radius / 7)


def _scale(hundredths: Sequence[float]) -> list[float]:
    return [value * SIDE / 100 for value in hundredths]


def _share(score: float) -> float:
    """A standard score as a share from 0 to 1."""
    return min(max(0.5 + score / 5, 0), 1)


def _mix(low: Colour, high: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(low, high, strict=True))
    return red, green, blue


def _paint(condition: float) -> Colour:
    return _mix((120, 105, 75), (244, 241, 235), _share(condition))


def _stain(canvas: _Canvas, condition: float, *area: float) -> None:
    for x, y in canvas.rng.uniform(area[:2], area[2:], (round(30 * (1 - _share(condition)) ** 2), 2)):
        canvas.oval((70, 55, 30), x, y, canvas.rng.uniform(1, 4), canvas.rng.uniform(1, 4), opacity=55)


def _room(rng: np.random.Generator, condition: float, floor: Colour) -> _Canvas:
    wall = _paint(condition)
    canvas = _Canvas(rng, _mix(wall, DARK, 0.14))
    canvas.shape(_mix(wall, WHITE, 0.3), 0, 0, 100, 0, 86, 12, 14, 12)
    canvas.box(wall, 14, 12, 86, 70)
    canvas.shape(
        _mix(_mix(floor, DARK, 0.5), floor, _share(condition)), 14, 70, 86, 70, 100, 88, 100, 100, 0, 100, 0, 88
    )
    for board in range(14, 87, 8):
        canvas.lines(board, 70, 50 + 1.65 * (board - 50), 100)
    canvas.shape(GLASS, 2, 18, 11, 23, 11, 52, 2, 56)
    _stain(canvas, condition, 14, 12, 86, 68)
    return canvas


def _bathroom(rng: np.random.Generator, condition: float) -> _Canvas:
    canvas = _room(rng, condition, (200, 205, 208))
    for joint in range(14, 87, 6):
        canvas.lines(joint, 34, joint, 70)
        canvas.lines(14, 27 + joint / 2, 86, 27 + joint / 2)
    canvas.box(WHITE, 12, 62, 50, 84, radius=10)
    canvas.oval(GLASS, 31, 64, 17, 3)
    canvas.box(STEEL, 18, 24, 19.5, 62)
    canvas.oval(STEEL, 23, 24, 5, 1.5)
    canvas.box(GLASS, 55, 22, 69, 44, radius=3)
    canvas.box(WHITE, 60, 56, 64, 78)
    canvas.box(WHITE, 53, 52, 71, 59, radius=7)
    canvas.box(STEEL, 61.3, 47, 62.7, 52)
    canvas.box(WHITE, 75, 54, 87, 70, radius=3)
    canvas.box(WHITE, 77, 72, 85, 86, radius=4)
    canvas.box(WHITE, 73, 70, 89, 77, radius=8)
    return canvas


def _living_room(rng: np.random.Generator, condition: float) -> _Canvas:
    canvas = _room(rng, condition, WOOD)
    cloth = _mix((70, 95, 130), (130, 120, 115), rng.random())
    canvas.box(WOOD, 38, 22, 62, 40)
    canvas.box(SKY, 40, 24, 60, 38)
    canvas.shape((205, 195, 175), 24, 80, 76, 80, 86, 97, 14, 97)
    for left in (26, 42, 58):
        canvas.box(cloth, left, 50, left + 16, 68, radius=5)
        canvas.box(_mix(cloth, WHITE, 0.15), left, 65, left + 16, 76, radius=4)
    for left in (21, 73):
        canvas.box(cloth, left, 59, left + 6, 78, radius=5)
    for left in (38, 60):
        canvas.box(DARK, left, 84, left + 2, 93)
    canvas.box(WOOD, 35, 81, 65, 85)
    canvas.box(DARK, 83.5, 40, 84.5, 76)
    canvas.shape((250, 235, 190), 81, 32, 87, 32, 90, 42, 78, 42)
    return canvas


def _kitchen(rng: np.random.Generator, condition: float) -> _Canvas:
    canvas = _room(rng, condition, (190, 180, 165))
    doors = _mix(WOOD, WHITE, _share(condition))
    for left in (14, 26, 54):
        canvas.box(doors, left, 18, left + 13, 38)
        canvas.box(doors, left, 56, left + 13, 80)
        canvas.box(DARK, left + 4, 60, left + 9, 61)
        canvas.box(DARK, left + 4, 34, left + 9, 35)
    canvas.box(DARK, 13, 53, 68, 56)
    canvas.box(STEEL, 39, 55, 54, 80)
    canvas.box(DARK, 41, 63, 52, 75)
    canvas.shape(STEEL, 44, 14, 49, 14, 49, 28, 54, 36, 39, 36, 44, 28)
    canvas.box(STEEL, 42, 48, 49, 53, radius=2)
    canvas.box(STEEL, 69, 24, 87, 44, radius=2)
    canvas.box(STEEL, 69, 44, 87, 82, radius=2)
    canvas.box(DARK, 71, 48, 72, 60)
    return canvas


def _house(canvas: _Canvas, wall: Colour, left: float, top: float, width: float, ground: float) -> None:
    height = ground - top
    canvas.box(wall, left, top, left + width, ground)
    canvas.shape(ROOF, left - 3, top, left + width / 2, top - width / 3, left + width + 3, top)
    for across in (0.12, 0.42, 0.72):
        for down in (0.12, 0.56):
            x = left + across * width
            y = top + down * height
            is_door = (across, down) == (0.42, 0.56)
            canvas.box(WOOD if is_door else (95, 125, 150), x, y, x + width / 6, ground if is_door else y + height / 4)


def _exterior(rng: np.random.Generator, condition: float) -> _Canvas:
    canvas = _Canvas(rng, SKY)
    canvas.box(LAWN, 0, 74, 100, 100)
    canvas.crown(8, 60, 14)
    _house(canvas, _paint(condition), 18, 36, 64, 80)
    _stain(canvas, condition, 21, 39, 79, 77)
    canvas.shape(STEEL, 45, 80, 56, 80, 62, 100, 40, 100)
    return canvas


def _aerial(rng: np.random.Generator, plot: float) -> _Canvas:
    canvas = _Canvas(rng, (150, 146, 138))
    for left in range(-4, 100, 22):
        for top in range(-6, 80, 22):
            canvas.box(_mix(ROAD, ROOF, rng.random()), left, top, left + 15, top + 15)
    reach = 14 + 30 * _share(plot)
    canvas.box(LAWN, 50 - reach, 45 - reach, 50 + reach, 45 + reach)
    canvas.crown(56 - reach, 51 - reach, 5)
    canvas.box(ROAD, 0, 90, 100, 100)
    canvas.box(ROOF, 40, 37, 60, 45)
    canvas.box(_mix(ROOF, DARK, 0.25), 40, 45, 60, 53)
    return canvas


def _street(rng: np.random.Generator, trees: float) -> _Canvas:
    canvas = _Canvas(rng, SKY)
    canvas.box((175, 172, 165), 0, 64, 100, 100)
    for left in (1, 35, 69):
        _house(canvas, _mix((205, 185, 160), WHITE, rng.random()), left, 36, 30, 68)
    canvas.box(ROAD, 0, 78, 100, 100)
    for left in range(3, 100, 20):
        canvas.box(WHITE, left, 88, left + 10, 89.5)
    for x in np.array([14, 50, 86]) + rng.uniform(-4, 4, 3):
        canvas.box((85, 60, 40), x - 1, 42, x + 1, 75)
        canvas.crown(x, 40, 3 + 21 * _share(trees))
    return canvas


_Scene = Callable[[np.random.Generator, float], _Canvas]
_SCENES: dict[str, tuple[str, tuple[_Scene, ...]]] = {
    "photos": ("condition", (_bathroom, _living_room, _kitchen, _exterior)),
    "aerial": ("plot", (_aerial,)),
    "street": ("street_trees", (_street,)),
}


def draw_pictures(
    town: Town, folder: Path, count: int | None = None, kinds: Sequence[str] = tuple(_SCENES), seed: int = 0
) -> dict[str, Path]:
    """Draw the first `count` homes, and return each kind's folder: keywords for `fit` and `value`."""
    grain = np.random.default_rng(seed).normal(0, 3, (2 * SIDE, SIDE, 1)).astype(np.float32)
    for kind in kinds:
        shown, scenes = _SCENES[kind]
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for row, home in enumerate(track(town.sales["id"][:count].to_list(), f"Drawing {kind}")):
            rng = np.random.default_rng([seed, row, list(_SCENES).index(kind)])
            for number, scene in enumerate(scenes, 1):
                pixels = np.asarray(scene(rng, town.truth[shown][row]).picture)[:, :: rng.choice([-1, 1])]
                grainy = (pixels + grain[rng.integers(SIDE) :][:SIDE]).clip(0, 255).astype(np.uint8)
                Image.fromarray(grainy).save(folder / kind / f"{home}_{number}.jpg", quality=85)
    return {kind: folder / kind for kind in kinds}
