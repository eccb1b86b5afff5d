"""Picture files. The same figure always gives the same bytes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import matplotlib as mpl

from julei.compute.warning_filters import own_warning_filters
from julei.present.figures import Drawing
from julei.present.plot.canvas import offscreen
from julei.present.plot.fonts import is_all_truetype


def write_figure(draw: Drawing, extension: str, stream: BinaryIO, dpi: int = 300) -> None:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(extension)
    with own_warning_filters(), offscreen():
        figure = draw().get_figure(root=True)
        assert figure is not None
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
