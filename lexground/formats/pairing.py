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
# Sentences end in these marks, in the Latin, Arabic, Ethiopic, Indic and East Asian scripts.
_CLOSING = _OPENING + ".,;…،؛؟።፣।॥。，、；！？"
_PUNCTUATION = _CLOSING + LETTERS_OR_PUNCTUATION + "–—"
# This leaves out the marks that can also be gaps.
LONE_PUNCTUATION = re.compile(rf" (?![?…])[{re.escape(_PUNCTUATION)}]++(?!\S)")
_APOSTROPHES = "'‘’"
# A bracket that closes a phrase may carry its label, as in `vel]REL`.
_LABEL = re.compile(r"^([^\[\]]+\])[A-Z]\w*")
_QUERY = re.compile(r"\?+|…|\.\.\.")
# Toolbox writes `%2%stone%rock%` where no one has yet chosen among its glosses.
_UNRESOLVED = re.compile(r"%\d+%.*%")


def is_punctuation(token: str) -> bool:
    return not token.strip(_PUNCTUATION)


def is_gap(token: str) -> bool:
    """Say whether a token stands for something missing, on whichever tier it is."""
    return token.startswith(GAP) or token == "???" or bool(_UNRESOLVED.fullmatch(token))


@lru_cache(maxsize=2**14)
def paired(morpheme: str, gloss: str, *, literal: bool = False) -> tuple[str, str]:
    """Return a morpheme and its gloss without the sentence's punctuation. A missing gloss is "".

    With `literal`, a gloss keeps a final period, and `?` and `??` are glosses like any other.

    >>> paired("[toka", "[stone"), paired("-u?»", "-PST?»"), paired("ma?", "boy[NOM],")
    (('toka', 'stone'), ('-u', 'PST'), ('ma?', 'boy[NOM]'))
    >>> paired("Ana", "…"), paired("zubi", "***zubi"), paired("?", "?")
    (('Ana', ''), ('zubi', ''), ('?', '?'))
    """
    form, gloss = unmarked(morpheme), gloss.strip(BOUNDARIES)
    if not is_punctuation(form):
        bare, gloss = _bare(form, gloss, ",;" if literal else ",;.")
        morpheme, form = morpheme.replace(form, bare, 1), bare
    omitted = is_gap(form) or (form == ELLIPSIS and not is_punctuation(gloss))
    queried = _QUERY.fullmatch(gloss) and not is_punctuation(form)
    if omitted or is_gap(gloss) or (queried and not (literal and gloss[0] == "?")):
        gloss = ""
    return morpheme, gloss


def _bare(form: str, gloss: str, stops: str) -> tuple[str, str]:
    """Strip both tiers. A gloss may quote a name, so it keeps most marks that its form lacks."""
    form, gloss = (_LABEL.sub(r"\1", token) for token in (form, gloss))
    opening, closing = _OPENING, _CLOSING
    if not is_punctuation(gloss):
        # A mark that may be a letter is punctuation where both tiers have it.
        opening += form[0] if form[0] == gloss[0] in _APOSTROPHES else ""
        closing += "".join(_ending(form) & _ending(gloss))
    bare = _without(form, opening, closing)
    shed = "".join(_ending(form) - _ending(bare))
    return bare, _without(gloss, _BRACKETS + form[: form.index(bare)], _BRACKETS + stops + shed)


def _ending(token: str) -> set[str]:
    return set(token[len(token.rstrip(_PUNCTUATION + _APOSTROPHES)) :])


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
