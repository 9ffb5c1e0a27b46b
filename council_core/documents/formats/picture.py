"""Pictures, in a form and size that every provider accepts."""

from io import BytesIO

from PIL import Image, ImageOps

from council_core.documents.document import Picture, Unreadable

MAX_SIDE = 1_600
MAX_BYTES = 3_500_000
MAX_PIXELS = 80_000_000


def read(name: str, data: bytes) -> Picture:
    """Always re-encodes, which also drops animation and a photo's location."""
    image = _open(data)
    is_photo = image.format in ("JPEG", "MPO")
    flat = _on_white(ImageOps.exif_transpose(image))
    flat.thumbnail((MAX_SIDE, MAX_SIDE))
    if not is_photo and len(png := _encoded(flat, "PNG")) <= MAX_BYTES:
        return Picture(name, "image/png", png)
    return Picture(name, "image/jpeg", _encoded(flat, "JPEG"))


def _open(data: bytes) -> Image.Image:
    too_large = Unreadable(f"it has over {MAX_PIXELS // 10**6} megapixels; send a smaller copy")
    try:
        image = Image.open(BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"])
    except Image.DecompressionBombError as error:
        raise too_large from error
    image.draft("RGB", (MAX_SIDE, MAX_SIDE))  # a JPEG can be decoded at a fraction of its size
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    return image


def _on_white(image: Image.Image) -> Image.Image:
    """Dark text on a transparent ground vanishes where a provider fills it with black."""
    if image.mode == "I;16":  # converting would clip 16-bit greys to white
        image = image.point(lambda grey: grey / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    layer = image.convert("RGBA")
    ground = Image.new("RGB", image.size, "white")
    ground.paste(layer, mask=layer)
    return ground


def _encoded(image: Image.Image, file_format: str) -> bytes:
    output = BytesIO()
    image.save(output, file_format, quality=88, icc_profile=None)
    return output.getvalue()
