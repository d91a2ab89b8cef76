"""Finding installed fonts for users' scripts, which matplotlib's own font may lack."""

from collections.abc import Iterable

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


def fallbacks(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """Return the font families to try after the default, and the characters that none has."""
    default = font_manager.findfont(font_manager.FontProperties())
    wanted = {c for text in texts for c in text if c.isprintable()}
    missing = wanted - _among(font_manager.get_font(default), wanted)
    families = []
    installed = font_manager.fontManager.ttflist
    for entry in sorted(installed, key=lambda entry: ("Sans" not in entry.name, entry.name)):
        if not missing:
            break
        # Last Resort has a placeholder for every character.
        if entry.style != "normal" or entry.weight != 400 or entry.name.startswith("Last Resort"):
            continue
        try:
            found = _among(FT2Font(entry.fname), missing)
        except (OSError, RuntimeError):
            # Matplotlib keeps its list of fonts on disk, and a font may have gone since.
            continue
        if found:
            families.append(entry.name)
            missing -= found
    return families, missing


def _among(font: FT2Font, characters: set[str]) -> set[str]:
    return {c for c in characters if font.get_char_index(ord(c))}
