"""Saving matplotlib figures."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from lexground.runtime.errors import InputError, import_extra
from lexground.runtime.files import PathLike, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def render(figure: "Figure", kind: str, dpi: float | None = None) -> bytes:
    """Return a figure as the bytes of a png, svg or pdf file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi or figure.dpi)
    return buffer.getvalue()


def check_plot(path: PathLike) -> str:
    """Return the kind of picture that a path names. Call it before long work, to fail early."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"cannot draw {path}: end the name with .png, .svg or .pdf")
    import_extra("matplotlib", "plot")
    return kind


def save_figure(figure: "Figure", path: PathLike) -> None:
    write_bytes(path, render(figure, check_plot(path)))
