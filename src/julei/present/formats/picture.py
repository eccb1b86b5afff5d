"""Picture files. The same figure always gives the same bytes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from julei.compute.warning_filters import own_warning_filters
from julei.present.drawing.look import Inches, current_look, using
from julei.present.figures import Drawing
from julei.present.plot.canvas import figure_of, offscreen
from julei.present.plot.fonts import is_all_truetype
from julei.text.errors import InputError

_MOST_PIXELS = 200_000_000


def write_figure(
    draw: Drawing,
    extension: str,
    stream: BinaryIO,
    dpi: int | None = None,
    *,
    title: str | None = None,
    size: Inches | None = None,
) -> None:
    """Draw with this title and size, in the current style, and by default at the current dpi."""
    look = current_look()._replace(title=title, size=size)
    with own_warning_filters(), offscreen(), using(look):
        figure = figure_of(draw())
        if extension in ("png", "tiff"):
            _write_image(figure, extension, stream, dpi or look.dpi)
        else:
            _write_drawing(figure, extension, stream, dpi or look.dpi)


def _write_image(figure: Figure, extension: str, stream: BinaryIO, dpi: int) -> None:
    """Opaque RGB, as journals ask. `savefig` would add transparency, and draw everything twice."""
    width, height = np.round(figure.get_size_inches() * dpi).astype(int).tolist()
    if width * height > _MOST_PIXELS:
        raise InputError(
            t"An image of {width:,} × {height:,} pixels is too large. Lower `dpi=` or `size=`."
        )
    figure.set_dpi(dpi)
    figure.set_size_inches((width + 0.01) / dpi, (height + 0.01) / dpi)  # matplotlib rounds down.
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    # Flat areas of colour compress well with little effort.
    options = {"compression": "tiff_lzw"} if extension == "tiff" else {"compress_level": 2}
    encoded = io.BytesIO()  # Pillow would bypass a file's buffer, and hide why a write failed.
    image.save(encoded, extension, dpi=(dpi, dpi), **options)
    stream.write(encoded.getbuffer())


def _write_drawing(figure: Figure, extension: str, stream: BinaryIO, dpi: int) -> None:
    undated = {"Date" if extension == "svg" else "CreationDate": None}
    settings: dict[str, Any] = {"svg.hashsalt": "julei"} if extension == "svg" else {}
    if extension == "pdf" and is_all_truetype(figure):
        # Journals refuse Type 3 fonts, but matplotlib can avoid them only for TrueType fonts.
        settings["pdf.fonttype"] = 42
    with _changed(settings):
        figure.savefig(stream, format=extension, dpi=dpi, metadata=undated)


@contextmanager
def _changed(settings: dict[Any, Any]) -> Iterator[None]:
    """Change only these settings. `rc_context` would also undo another thread's changes."""
    earlier = {key: mpl.rcParams[key] for key in settings}
    try:
        mpl.rcParams.update(settings)
        yield
    finally:
        mpl.rcParams.update(earlier)
