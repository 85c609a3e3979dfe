"""Every kind of picture file and array is read rightly or refused by name."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import cellsteer as cs
from cellsteer.evolution.images import picture_files

SAME = cs.ImageFilter("B/S012345678")
SHADES = np.arange(256, dtype=np.uint8).reshape(8, 32)
GREY = Image.fromarray(SHADES)
MEDIAN = cs.ImageFilter("B5678/S45678")
RGBA = np.random.default_rng(0).integers(1, 256, (6, 7, 4), np.uint8)
RGB = RGBA[..., :3]


def raw_png(width, height, depth, colour, row=b""):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0),
        b"IDAT" + zlib.compress(b"\0" + row),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "picture.png"


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_opaque_grey_is_read_however_it_is_stored(path, mode):
    GREY.convert(mode).save(path)
    assert np.array_equal(SAME.apply(path), SHADES)


def test_a_palette_gives_shades_and_not_indices(path):
    image = GREY.copy()
    image.putpalette(np.repeat(255 - SHADES, 3).tobytes())
    image.save(path)
    assert np.array_equal(SAME.apply(path), 255 - SHADES)


def test_two_bits_a_sample_reach_white(path):
    path.write_bytes(raw_png(4, 1, 2, 0, bytes([0b00_01_10_11])))
    assert SAME.apply(path).tolist() == [[0, 85, 170, 255]]


@pytest.mark.parametrize("pixels", [SHADES > 99, SHADES, SHADES % 2], ids=["bits", "grey", "dark"])
def test_a_file_is_written_in_the_mode_that_it_came_in(path, tmp_path, pixels):
    Image.fromarray(pixels).save(path)
    result = SAME.apply(path, out=tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as written:
        for array in (result, np.array(written)):
            assert (array.dtype, array.tolist()) == (pixels.dtype, pixels.tolist())


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    ("orientation", "shown"),
    list(
        enumerate(
            [
                *(SHADES, SHADES[:, ::-1], SHADES[::-1, ::-1], SHADES[::-1]),
                *(SHADES.T, SHADES.T[:, ::-1], SHADES.T[::-1, ::-1], SHADES.T[::-1]),
            ],
            1,
        )
    ),
)
def test_a_picture_is_turned_as_viewers_turn_it(path, kind, orientation, shown):
    exif = Image.Exif()
    exif[0x0112] = orientation
    GREY.save(path, kind, exif=exif, quality=100)
    out = path.with_name("out.png")
    np.testing.assert_allclose(SAME.apply(path, out=out), shown, atol=2)
    np.testing.assert_allclose(SAME.apply(out), shown, atol=2)  # It is not turned twice.


@pytest.mark.parametrize("pixels", [RGB, RGBA], ids=["RGB", "RGBA"])
def test_each_colour_is_filtered_and_alpha_is_kept(path, pixels):
    expected = pixels.copy()
    expected[..., :3] = ndimage.median_filter(RGB, (3, 3, 1))
    Image.fromarray(pixels).save(path)
    assert np.array_equal(MEDIAN.apply(pixels), expected)
    assert np.array_equal(MEDIAN.apply(path, out=path.with_name("out.png")), expected)
    with Image.open(path.with_name("out.png")) as written:
        assert np.array_equal(written, expected)


@pytest.mark.parametrize(
    ("mode", "kind"), [("P", "PNG"), ("RGB", "JPEG"), ("CMYK", "JPEG"), ("RGB", "MPO")]
)
def test_colour_is_read_however_it_is_stored(path, mode, kind):
    image = Image.new("RGB", (8, 8), (255, 102, 0)).convert(mode)
    previews = {"save_all": True, "append_images": [GREY]} if kind == "MPO" else {}
    image.save(path, kind, **previews)
    for source in (path, image):
        np.testing.assert_allclose(SAME.apply(source)[4, 4], (255, 102, 0), atol=2)


def test_sixteen_bits_are_scaled(path):
    Image.fromarray(SHADES.astype(np.uint16) * 257).save(path)
    assert np.array_equal(SAME.apply(path), SHADES)
    path.write_bytes(raw_png(1, 1, 16, 2, bytes([255, 255, 128, 128, 0, 0])))
    assert SAME.apply(path).tolist() == [[[255, 128, 0]]]


def test_a_drawing_on_a_transparent_ground_is_read_on_white(path):
    Image.fromarray(np.dstack([0 * SHADES, (SHADES > 99) * np.uint8(255)])).save(path)
    assert cs.image_error(path, SHADES <= 99) == 0


def test_a_filter_with_a_threshold_reads_brightness():
    bright = cs.ImageFilter("B/S012345678", threshold=100)
    assert bright.apply(255 * np.eye(3)[None]).tolist() == [[False, True, False]]


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (Image.new("LA", (4, 4), (9, 0)), {}, "only white and transparent"),
        (Image.new("I;16", (4, 4), 4095), {}, "12 of its 16 bits"),
        (GREY, {"save_all": True, "append_images": [GREY.rotate(180)]}, "an animation"),
        (GREY, {"format": "BMP"}, "not a PNG or JPEG"),
    ],
)
def test_other_pictures_are_refused(path, image, options, message):
    image.save(path, **options)
    with pytest.raises(cs.InputError, match=rf"picture\.png .*{message}"):
        SAME.apply(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (raw_png(1, 1, 16, 2, bytes(6)), "16 bits"),
        (raw_png(10_000, 10_000, 8, 0), "past the limit"),
        (raw_png(100_000, 100_000, 8, 0), "past the limit"),
        (raw_png(64, 1, 8, 0, bytes(range(64)))[:60], "damaged"),
        (b"", "not a PNG"),
    ],
    ids=["deep colour", "large", "vast", "cut short", "empty"],
)
def test_other_files_are_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(cs.InputError, match=rf"picture\.png .*{message}"):
        SAME.apply(path)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((4, 4, 5)), r"shape \(4, 4, 5\)"),
        (np.broadcast_to(0.0, (10**6, 10**6)), "past the limit"),
        (np.zeros((0, 4)), r"shape \(0, 4\)"),
        (SHADES / 255, "fractions"),
        ([[0, 300]], r"\[0, 1\]=300.0 is out of range"),
        ([[0, np.nan]], "nan is out of range"),
        ([[0, 1], [1]], "ragged"),
        (np.broadcast_to(True, (2, picture_files.MAX_PIXELS)), "past the limit"),
    ],
)
def test_other_arrays_are_refused(array, message):
    with pytest.raises(cs.InputError, match=f"image.*{message}"):
        SAME.apply(array)


def test_error_is_wrong_pixels_or_mean_absolute_difference():
    assert cs.image_error([[0, 1, 1, 0]], [[0, 255, 0, 0]]) == 1 / 4
    assert cs.image_error([[10, 200]], [[30, 169]]) == pytest.approx(25.5 / 255)


def test_noise_is_half_salt_and_half_pepper():
    noisy = cs.salt_and_pepper(np.full((500, 500), 99), 0.1, rng=0)
    shades, counts = np.unique(noisy, return_counts=True)
    assert shades.tolist() == [0, 99, 255]
    assert counts / noisy.size == pytest.approx([0.05, 0.9, 0.05], abs=0.003)
