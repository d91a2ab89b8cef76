"""How a table separates and quotes its cells.

Commas, semicolons and quotes are also symbols, so each counts as layout only on evidence.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from lexground.formats.text import TextFile

IsHeader = Callable[[Sequence[str]], bool]

# Word aligners such as fast_align read pairs with this between them.
BARS = "|||"
DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
DELIMITERS |= {" ": "spaces", "|": "bars", BARS: "triple bars"}
# A header, or the first row below a title, is among this many rows.
TOP_ROWS = 20

_SPREADSHEET_HINT = re.compile(r'"?sep=([\t,;])"?\s*')
_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_CELL = re.compile(rf"(?<![^\t\n]) *+({_QUOTED}) *+(?![^\t\n])")
_BARE_IN_R = r"(?<![^\t\n])(NA|TRUE|FALSE|-[\d.]+)(?![^\t\n])"
_QUOTED_ANYWHERE = re.compile(rf"(?<![^\s,;]){_QUOTED}(?![^\s,;])")


def with_doubled_quotes(text: TextFile) -> TextFile:
    r"""Return a table with `""` for each `\"` that R wrote, if only that closes its cells."""
    if b'\\"' not in text.raw or not any(line[0] == '"' for line in text.sample()):
        return text
    doubled = text.raw.replace(b'\\"', b'""')
    before, after = ('"' in _QUOTED_ANYWHERE.sub("", raw.decode()) for raw in (text.raw, doubled))
    return replace(text, raw=doubled) if before and not after else text


def hinted_delimiter(text: TextFile) -> str | None:
    """Return the delimiter that a first line such as `sep=;` declares."""
    hint = _SPREADSHEET_HINT.fullmatch(next(iter(text), ""))
    return hint[1] if hint else None


def find_delimiter(text: TextFile, is_header: IsHeader, *, csv: bool) -> str:
    """Return a table's delimiter. With `csv`, the file is known not to be plain sentences."""
    sample = text.sample()
    barred = 2 * sum(BARS in line for line in sample) > len(sample)
    if (barred or (not csv and BARS in " ".join(sample).split())) and not _mostly_tabs(sample):
        return BARS
    bare = re.sub(_QUOTED, '"', "\n".join(sample)).split("\n")
    common = [d for d in ",;|" if 2 * sum(d in line for line in bare) >= len(bare)]
    # Below a header with commas, tabs are inside the cells.
    untabbed = list(takewhile(lambda line: "\t" not in line.strip(), sample[:TOP_ROWS]))
    for delimiter in common:
        rows = ([cell.strip(' \t"') for cell in line.split(delimiter)] for line in untabbed)
        if any(len(row) > 1 and is_header(row) for row in rows):
            return delimiter
    # R's `write.table` quotes each heading, and pandas just the cells that hold a space.
    spaced = re.fullmatch('"( ")+', bare[0].strip()) or all(b.count(" ") == 1 for b in bare)
    if spaced and is_header([t.strip('"') for t in re.findall('".*?"|[^ ]+', sample[0])]):
        return " "
    tabbed = any("\t" in line.strip() for line in sample) or all("\t" in line for line in sample)
    if _mostly_tabs(sample) or (tabbed and not csv):
        return "\t"
    common = [d for d in common if d != "|"]
    regular = [d for d in common if _is_regular(bare, d)]
    # In prose a space follows the mark.
    tight = [d for d in regular if 2 * sum(bool(re.search(d + r"\S", b)) for b in bare) > len(bare)]
    if csv:
        choices = tight or regular or common or [","]
    elif not tight:
        return "\t"
    else:
        tabular = text.suffix == ".tsv" and len(bare) > 1
        choices = [d for d in tight if (tabular and d == ";") or f'{d}"' in "".join(bare)]
    if len(choices) == 1:
        return choices[0]
    first, _ = next(text.numbered())
    raise text.error(
        first,
        "both commas and semicolons could separate the columns; say which with --delimiter"
        if choices
        else f"every line has {DELIMITERS[tight[0]]} and no tab; use --format csv if they "
        "separate columns, or --format native if the lines are sentences",
    )


def _mostly_tabs(lines: list[str]) -> bool:
    return 2 * sum("\t" in line.strip() for line in lines) > len(lines)


def _is_regular(lines: list[str], delimiter: str) -> bool:
    """Say whether all lines, apart from a title, have the delimiter equally often."""
    counts = [line.count(delimiter) for line in lines]
    usual, _ = Counter(filter(None, counts)).most_common(1)[0]
    return set(counts[counts.index(usual) :]) == {usual}


def tabs_are_quoted(text: TextFile, *, tsv: bool) -> bool:
    """Say whether the quotes in a tab-separated file were put around cells when it was saved.

    Programs quote either all text, or just the cells that need it, and leave no other quote.
    With `tsv`, the user has said that well-formed quotes are of this kind.
    """
    if b'"' not in text.raw:
        return False
    whole = text.raw.decode()
    parts = _QUOTED_CELL.split(whole)
    rest, cells = "\0".join(parts[::2]), [cell[1:-1] for cell in parts[1::2]]
    # In `" hello "` each quote is a token.
    if '"' in rest or any(cell[:1].isspace() and cell[-1].isspace() for cell in cells):
        return False
    # Quoted speech may run over several lines, and so seem one cell that holds whole rows.
    if not tsv and any("\n" in cell and ("\t" in cell or "\t" not in whole) for cell in cells):
        return False
    if tsv or not re.search(r"[^\0\s\d.]", re.sub(_BARE_IN_R, "", rest)):
        return True
    needs_quotes = re.compile('["\t\n' + "".join(d for d in ",;" if d not in rest) + "]")
    if all(map(needs_quotes.search, cells)):
        return True
    rows = [row for row in rest.split("\n")[1:] if row.strip()]
    if rows and all("\0" in row for row in rows):
        raise text.error(
            parts[0].count("\n") + 1,
            "every line has a cell in quotes; use --format tsv if they only wrap the cell, "
            "or --format native if they belong to the symbols",
        )
    return False
