import random
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from council_core.documents import Unreadable, read_file
from tests.support.files import png, saved


def read(data):
    picture = read_file("picture.png", data)
    image = Image.open(BytesIO(picture.data))
    assert picture.media_type == Image.MIME[image.format]
    assert len(picture.data) <= 3_500_000
    return image


def test_a_large_picture_is_scaled_down():
    assert read(png((3200, 800))).size == (1600, 400)


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "Ada"
    image = read(saved(Image.new("CMYK", (40, 30)), format="JPEG", exif=exif))
    assert (image.size, image.mode, dict(image.getexif())) == ((30, 40), "RGB", {})


def test_a_picture_too_detailed_for_png_becomes_a_jpeg():
    noise = Image.frombytes("RGB", (1200, 1200), random.Random(0).randbytes(1200 * 1200 * 3))
    assert read(saved(noise, format="PNG")).format == "JPEG"


@pytest.mark.parametrize(
    ("mode", "colour", "file_format", "grey"),
    [
        ("RGBA", 0, "PNG", 255),
        ("RGBA", 0, "WEBP", 255),
        ("I;16", 32768, "PNG", 128),
        ("L", 9, "GIF", 9),
    ],
)
def test_colours_are_as_on_a_white_page(mode, colour, file_format, grey):
    image = read(saved(Image.new(mode, (4, 4), colour), format=file_format))
    assert image.getpixel((0, 0)) == (grey, grey, grey)


def test_a_small_file_of_very_many_pixels_is_refused():
    with pytest.raises(Unreadable, match="80 megapixels"):
        read(saved(Image.new("1", (9000, 9000)), format="PNG"))
