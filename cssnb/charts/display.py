"""What a notebook receives when a chart is the last line of a cell."""

import base64
import io
import os
from typing import Any

import numpy as np

Bundle = tuple[dict[str, Any], dict[str, Any]]

#: JupyterLab ships a renderer for this type, so charts need no network. It runs Vega-Lite 5.6.
MIME = "application/vnd.vegalite.v5+json"
SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"
#: The menu offers export, but not the online editor, which would receive the chart's data.
MENU = {"export": True, "source": False, "compiled": False, "editor": False}
STILL_SCALE = 1.5


def stills() -> bool:
    """Whether outputs are to be pictures, as when the notebooks are refreshed."""
    return os.environ.get("CSSNB_STILLS") == "1"


def plain(spec: dict[str, Any]) -> str:
    """A line of text for a chart that holds none of its numbers, so it is the same on each run."""
    return f"<{spec.get('description') or 'Chart'}>"


def png(spec: dict[str, Any]) -> bytes:
    """A Vega-Lite specification as a PNG with a palette, a third of the size of a full one."""
    import vl_convert
    from PIL import Image

    full = vl_convert.vegalite_to_png(spec, scale=STILL_SCALE, allowed_base_urls=[])
    image = Image.open(io.BytesIO(full)).convert("RGB")
    small = image.quantize(96, Image.Quantize.MAXCOVERAGE)
    # Quantising tints flat areas, so the commonest colours are put back exactly.
    palette = np.reshape(small.getpalette() or [], (-1, 3))
    fitted = palette.copy()
    for _, color in sorted(image.getcolors(1 << 24) or [])[-32:]:
        palette[np.square(fitted - color).sum(1).argmin()] = color
    small.putpalette(palette.ravel().tolist())
    file = io.BytesIO()
    small.save(file, "png", optimize=True)
    return file.getvalue()


def bundle(spec: dict[str, Any]) -> Bundle:
    """The data and metadata of a notebook output: a live chart, or a picture if :func:`stills`."""
    if not stills():
        data = {MIME: {**spec, "$schema": SCHEMA}, "text/plain": plain(spec)}
        return data, {MIME: {"embed_options": {"actions": MENU}}}
    from PIL import Image

    picture = png(spec)
    width = round(Image.open(io.BytesIO(picture)).width / STILL_SCALE)
    data = {"image/png": base64.b64encode(picture).decode(), "text/plain": plain(spec)}
    return data, {"image/png": {"width": width, "alt": plain(spec)[1:-1]}}
