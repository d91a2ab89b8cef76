"""One morpheme above one gloss: what belongs to neither, and what marks a gloss as missing.

Every interlinear format ends here, so that all treat punctuation and gaps alike.
"""

import re
from functools import lru_cache

from lexground.formal.interlinear import BOUNDARIES, LETTERS_OR_PUNCTUATION, unmarked

# Toolbox and FLEx write this where they have no gloss. Toolbox may add the word that it failed on.
GAP = "***"
ELLIPSIS = "…"

_BRACKETS = "[](){}"
_OPENING = '"“”„«»¿¡' + _BRACKETS
_CLOSING = _OPENING + ".,;"
_PUNCTUATION = _CLOSING + LETTERS_OR_PUNCTUATION + ELLIPSIS + "–—"
_QUERY = re.compile(r"\?+|…|\.\.\.")


def is_punctuation(token: str) -> bool:
    return not token.strip(_PUNCTUATION)


def is_gap(token: str) -> bool:
    """Say whether a token stands for something missing, on whichever tier it is."""
    return token.startswith(GAP) or token == "???"


@lru_cache(maxsize=2**14)
def paired(morpheme: str, gloss: str, *, literal: bool = False) -> tuple[str, str]:
    """Return a morpheme and its gloss without the sentence's punctuation. A missing gloss is "".

    With `literal`, a gloss of one or two question marks is a gloss like any other.

    >>> paired("[toka", "[stone"), paired("-u?»", "-PST?»"), paired("ma?", "boy[NOM],")
    (('toka', 'stone'), ('-u', 'PST'), ('ma?', 'boy[NOM]'))
    >>> paired("Ana", "…"), paired("zubi", "***zubi"), paired("?", "?")
    (('Ana', ''), ('zubi', ''), ('?', '?'))
    """
    form, gloss = unmarked(morpheme), gloss.strip(BOUNDARIES)
    if not is_punctuation(form):
        # A mark that may be a letter is punctuation where it ends both tiers.
        both = _ending(form) & _ending(gloss) if not is_punctuation(gloss) else set()
        bare = _without(form, _OPENING, _CLOSING + "".join(both))
        # A gloss may quote a name or end an abbreviation, so it keeps marks that the form lacks.
        opening = _BRACKETS + form[: form.index(bare)]
        closing = _BRACKETS + ",;" + "".join(_ending(form) - _ending(bare))
        gloss = _without(gloss, opening, closing)
        morpheme, form = morpheme.replace(form, bare, 1), bare
    omitted = is_gap(form) or (form == ELLIPSIS and not is_punctuation(gloss))
    queried = _QUERY.fullmatch(gloss) and not is_punctuation(form)
    if omitted or is_gap(gloss) or (queried and not (literal and gloss[0] == "?")):
        gloss = ""
    return morpheme, gloss


def _ending(token: str) -> set[str]:
    return set(token[len(token.rstrip(_PUNCTUATION)) :])


def _without(token: str, opening: str, closing: str) -> str:
    """Strip marks from the two ends, but no bracket whose partner stays, nor the whole token."""
    start, end = len(token) - len(token.lstrip(opening)), len(token.rstrip(closing))
    core = token[start:end]
    for left, right in zip(_BRACKETS[::2], _BRACKETS[1::2], strict=True):
        if core.rfind(left) > core.rfind(right):
            end = max(end, token.find(right, end) + 1)
        if right in core and left not in core[: core.index(right)] and left in token[:start]:
            start = token.rindex(left, 0, start)
    return token[start:end] or token
