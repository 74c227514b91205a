import numpy as np
import pytest
from PIL import Image

from hedona.encoders.faults import PictureError
from hedona.pictures import decoding
from hedona.pictures.decoding import open_picture, read_pixels
from hedona.pictures.montage import make_montage

ORANGE = (230, 120, 20)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "RGB"), ("a.jpg", "CMYK"), ("a.png", "RGBA"), ("a.png", "P"), ("a.webp", "RGB"), ("a.heic", "RGB")],
)
def test_every_format_gives_its_colour(tmp_path, name, mode):
    if name.endswith("heic"):
        pytest.importorskip("pillow_heif").register_heif_opener()
    Image.new("RGB", (64, 64), ORANGE).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    assert np.abs(read_pixels(tmp_path / name, 8).astype(int) - ORANGE).max() <= 5


@pytest.mark.parametrize("grey", [np.uint8(128), np.uint16(128 * 257)])
def test_grey_keeps_its_level_at_any_depth(tmp_path, grey):
    Image.fromarray(np.full((8, 8), grey)).save(tmp_path / "a.png")
    assert (read_pixels(tmp_path / "a.png", 4) == 128).all()


@pytest.mark.parametrize(("mode", "options"), [("RGBA", {}), ("LA", {}), ("P", {"transparency": 0})])
def test_transparency_is_white(tmp_path, mode, options):
    Image.new(mode, (8, 8)).save(tmp_path / "a.png", **options)
    assert (read_pixels(tmp_path / "a.png", 4) == 255).all()


def test_exif_rotation_is_applied(tmp_path):
    picture, exif = Image.new("RGB", (64, 32), "white"), Image.Exif()
    picture.paste("black", (0, 0, 32, 32))
    exif[0x0112] = 6
    picture.save(tmp_path / "a.jpg", exif=exif)
    upright = open_picture(tmp_path / "a.jpg")
    assert upright.size == (32, 64)
    assert upright.getpixel((16, 5))[0] < 20 < 235 < upright.getpixel((16, 60))[0]


def test_each_fault_is_named(tmp_path, noise, monkeypatch):
    whole = tmp_path / noise("whole.jpg")
    (tmp_path / "cut.jpg").write_bytes(whole.read_bytes()[:-500])
    (tmp_path / "words.jpg").write_text("not a picture")
    monkeypatch.setattr(decoding, "MAX_PIXELS", 64 * 48)
    noise("large.jpg", size=(65, 48))
    for name, fault in {"cut": "unreadable", "words": "unreadable", "large": "oversized", "gone": "missing"}.items():
        with pytest.raises(PictureError) as caught:
            open_picture(tmp_path / f"{name}.jpg")
        assert caught.value.fault == fault


def test_montages_hold_the_same_pictures_in_order_or_shuffled(tmp_path):
    for level in (50, 100, 150):
        Image.new("L", (30, 20), level).save(tmp_path / f"{level}.png")
    paths = [str(tmp_path / "50.png"), str(tmp_path / "100.png"), "", str(tmp_path / "150.png")]
    assert make_montage(paths, 2)[..., 0].tolist() == [[50, 100], [0, 150]]
    shuffled = {tuple(make_montage(paths, 2, np.random.default_rng(seed))[..., 0].flat) for seed in range(8)}
    assert len(shuffled) > 1
    assert all(sorted(montage) == [0, 50, 100, 150] for montage in shuffled)
