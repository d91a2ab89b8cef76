r"""Interlinear text in lines that start with markers, as Toolbox writes it: `\mb`, `\ge`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, takewhile

from lexground.formal.interlinear import Record, Unit
from lexground.formats.columns import Columns
from lexground.formats.filling import Filler, with_lines
from lexground.formats.interlinear import (
    Aligner,
    GlossedFile,
    Tiers,
    TierStretch,
    from_cells,
    present,
    tabs_overruled,
)
from lexground.formats.padding import Padding, TierLine
from lexground.formats.text import TextFile, counted
from lexground.runtime.errors import InputError

_FIELD = re.compile(r"\s*\\(\S+)\s?(.*)")
# The markers of the SIGMORPHON shared task, and then those of Toolbox.
_TEXT, _MORPHEMES, _GLOSSES = ("t", "tx"), ("m", "mb"), ("g", "ge", "gl")
_TRANSLATION = ("l", "ft")
_NO_GLOSSES = {*_TEXT, *_MORPHEMES, *_TRANSLATION, "id", "ref", "p", "ps", "nt"}
# A marker that is rarer than once in this many lines of morphemes starts a text, not a sentence.
_MOST_WRAPS = 5


@dataclass(slots=True)
class _Field:
    """A marker with the lines of its content. `apart` is after an empty line."""

    marker: str
    lines: list[TierLine]
    apart: bool

    @property
    def content(self) -> str:
        return " ".join(line.content.strip() for line in self.lines).strip()


@dataclass(frozen=True)
class _Markers:
    """The markers that were chosen or found."""

    record: str | None
    text: str | None
    morphemes: str | None
    glosses: str

    @cached_property
    def tiers(self) -> dict[str | None, str]:
        return {self.text: "text", self.morphemes: "morphemes", self.glosses: "glosses"}


@dataclass(slots=True)
class _Bundle:
    """One field of each tier. A long record is wrapped into several bundles.

    `others` are the further lines that may stand in the same columns, such as parts of speech.
    """

    text: _Field | None = None
    morphemes: _Field | None = None
    glosses: _Field | None = None
    others: tuple[TierLine, ...] = ()

    @property
    def upper(self) -> _Field | None:
        """The morphemes, or else the text."""
        return self.morphemes or self.text

    def pairs(self) -> list[tuple[TierLine, TierLine]]:
        """Return each line of morphemes with its glosses, if the two tiers are wrapped alike."""
        if self.upper and self.glosses and len(self.upper.lines) == len(self.glosses.lines):
            return list(zip(self.upper.lines, self.glosses.lines, strict=True))
        return []

    def is_past(self, tier: str) -> bool:
        """Say whether a line of this tier must belong to another bundle."""
        return bool(getattr(self, tier) or (tier == "text" and self.glosses))


@dataclass(slots=True)
class _Entry:
    """The fields of one record."""

    bundles: list[_Bundle]
    place: str = ""
    translation: str = ""

    @property
    def line(self) -> int:
        return next((b.upper.lines[0].number for b in self.bundles if b.upper), 0)


def has_markers(text: TextFile) -> bool:
    """Say whether a file opens as Toolbox's do, has marked tiers, or has markers on most lines."""
    fields = [_FIELD.fullmatch(line.strip()) for line in text.sample()]
    markers = [field[1] for field in fields if field]
    opens = bool(fields and fields[0]) and markers[0] in ("_sh", "id", "ref", *_TEXT, *_MORPHEMES)
    tiers = any(m in markers for m in _TEXT + _MORPHEMES) and any(m in markers for m in _GLOSSES)
    return opens or tiers or 2 * len(markers) > len(fields)


def read_toolbox(text: TextFile, columns: Columns, record: str | None, unit: Unit) -> GlossedFile:
    """Return the records of a file. `columns` name its tiers, and `record` what starts a record."""
    fields = _fields(text)
    markers = _markers(fields, columns, record, text)
    entries = list(_entries(fields, markers))
    pairs = [pair for entry in entries for bundle in entry.bundles for pair in bundle.pairs()]
    padding = Padding.of(pairs, declared=fields[0].marker == "_sh")
    tiers = [[s for b in entry.bundles for s in _stretches(b, padding, unit)] for entry in entries]
    aligner = Aligner.of([stretch for stretches in tiers for stretch in stretches], unit)
    found = [
        aligner.record(entry.line, stretches, entry.place, entry.translation)
        for entry, stretches in zip(entries, tiers, strict=True)
    ]
    records, left_out = present(found)
    first = fields[0].lines[0].number
    title = sum(1 for _ in takewhile(lambda line: line[0] < first, text.numbered()))
    roles = {
        "records start at": markers.record,
        "morphemes in": markers.morphemes or markers.text,
        "glosses in": any(f.marker == markers.glosses for f in fields) and markers.glosses,
    }
    layout = ", ".join(f"{role} \\{marker}" for role, marker in roles.items() if marker)
    decided = sum(padding.cells(*pair) is not None for pair in pairs)
    notes = (
        *counted(title, "title row", "skipped"),
        layout,
        *counted(decided, "line", "of glosses matched by column, not by order"),
        *aligner.notes(),
        *left_out,
    )
    others = {f.marker for f in fields} - {*_NO_GLOSSES, *roles.values()}
    if unread := sorted(f"\\{marker}" for marker in others if marker[0] != "_"):
        notes += (f"not read: {' '.join(unread[:8])}{' …' if unread[8:] else ''}",)
    rows = ((lower.number, upper.content, lower.content) for upper, lower in pairs)
    fill = partial(_filled, text, markers, padding, found)
    return GlossedFile("igt", records, notes, fill, tabs_overruled(rows, text.name))


def _by_lines(bundle: _Bundle, padding: Padding, unit: Unit) -> list[tuple[Tiers, tuple[int, int]]]:
    """Return each pair of lines, if the two tiers are wrapped alike, and else nothing."""
    found = []
    for upper, lower in bundle.pairs():
        cells = padding.cells(upper, lower)
        tiers = from_cells(cells, unit) if cells else (upper.content, lower.content)
        found.append((tiers, (upper.number, lower.number)))
    uneven = found[1:] and any(len(a.split()) != len(b.split()) for (a, b), _ in found)
    return [] if uneven else found


def _stretches(bundle: _Bundle, padding: Padding, unit: Unit) -> list[TierStretch]:
    """Return a bundle line by line, with its tokens paired by their columns or else in order."""
    found = _by_lines(bundle, padding, unit) or list(_rewrapped(bundle))
    texts = [bundle.text.content if bundle.text else "", *[""] * len(found)]
    return [
        TierStretch(*tiers, lines, text, analysed=bundle.morphemes is not None)
        for (tiers, lines), text in zip(found, texts, strict=False)
    ]


def _rewrapped(bundle: _Bundle) -> Iterator[tuple[Tiers, tuple[int, int]]]:
    """Yield two tiers that are wrapped at different places, cut wherever either of them is."""
    upper, lower = (
        [(token, line.number) for line in field.lines for token in line.content.split()]
        if field
        else []
        for field in (bundle.upper, bundle.glosses)
    )
    if not lower:
        upper_lines = bundle.upper.lines if bundle.upper else []
        yield from (((line.content, ""), (line.number, line.number)) for line in upper_lines)
    elif len(upper) != len(lower):
        above, below = (" ".join(token for token, _ in tier) for tier in (upper, lower))
        yield (above, below), ((upper or lower)[0][1], lower[0][1])
    else:
        for lines, run in groupby(zip(upper, lower, strict=True), lambda t: (t[0][1], t[1][1])):
            above, below = (" ".join(t for t, _ in tier) for tier in zip(*run, strict=True))
            yield (above, below), lines


def _fields(text: TextFile) -> list[_Field]:
    """Return each marker with its content. A line without a marker continues the one above."""
    fields, apart = list[_Field](), False
    for number, line in enumerate(text, 1):
        if match := _FIELD.match(line):
            fields.append(_Field(match[1], [TierLine(number, match.start(2), match[2])], apart))
        elif fields and line.strip():
            if apart and fields[-1].marker in _TEXT + _MORPHEMES + _GLOSSES:
                raise text.error(number, r"this line has no marker, such as \m or \g; add one")
            fields[-1].lines.append(TierLine(number, 0, line))
        apart = not line.strip()
    return fields


def _markers(
    fields: list[_Field], columns: Columns, record: str | None, text: TextFile
) -> _Markers:
    counts = Counter(field.marker for field in fields if not field.marker.startswith("_"))

    def refuse(problem: str, remedy: str) -> InputError:
        listed = " ".join(f"\\{marker}" for marker in list(counts)[:40])
        return InputError(f"{text.name} {problem}; its markers are {listed}; {remedy}")

    def find(chosen: object, usual: tuple[str, ...], option: str) -> str | None:
        names = usual if chosen is None else (str(chosen).lstrip("\\"),)
        found = [name for name in names if name in counts]
        if len(found) > 1:
            raise refuse(f"has both \\{found[0]} and \\{found[1]}", f"choose one with {option}")
        if chosen is not None and not found:
            raise refuse(f"has no marker \\{names[0]}", f"give {option} one of them")
        return found[0] if found else None

    morphemes = find(columns.sentence, _MORPHEMES, "--sentence-column")
    glosses = find(columns.one_meaning(), _GLOSSES, "--meaning-column")
    spoken = next((m for m in _TEXT if m in counts and m not in (morphemes, glosses)), None)
    upper = morphemes or spoken
    maybe_glossed = columns.sentence is None and counts.keys() - _NO_GLOSSES
    if not upper or upper == glosses or (not glosses and maybe_glossed):
        raise refuse(
            "does not say which tiers hold the morphemes and the glosses",
            "name them with --sentence-column and --meaning-column, "
            "or use --format native if these are no markers",
        )
    record = find(record, ("ref",), "--record-marker") or _record_marker(counts, upper, glosses)
    # Where a tier itself starts each record, no record is wrapped.
    record = None if record in (morphemes, glosses) else record
    glosses = glosses or ("ge" if upper in ("mb", "tx") else "g")
    return _Markers(record, spoken, morphemes, glosses)


def _record_marker(counts: Counter[str], morphemes: str, glosses: str | None) -> str | None:
    """Return the first marker that comes with each sentence, if that is not one of the tiers."""
    for marker, count in counts.items():
        if marker in (*_TEXT, morphemes, glosses):
            break
        if count > 1 and count * _MOST_WRAPS >= counts[morphemes]:
            return marker
    return None


def _entries(fields: list[_Field], markers: _Markers) -> Iterator[_Entry]:
    """Yield each record. A tier that comes again is wrapped or, with no record marker, the next."""
    entry = _Entry([])
    # An empty line ends a record, unless it is usual before the marker that follows it.
    apart = Counter((field.marker, field.apart) for field in fields)
    for field in _unwrapped(fields) if markers.record else fields:
        tier = markers.tiers.get(field.marker)
        again = bool(entry.bundles and tier and entry.bundles[-1].is_past(tier))
        cut = tier and field.apart and apart[field.marker, False] >= apart[field.marker, True]
        if field.marker == markers.record if markers.record else again or cut:
            if entry.bundles:
                yield entry
            named = markers.record and not tier
            entry = _Entry(
                [], f"\\{field.marker} {field.lines[-1].content.strip()}" if named else ""
            )
        if tier:
            if again or not entry.bundles:
                entry.bundles.append(_Bundle())
            setattr(entry.bundles[-1], tier, field)
        elif field.marker in _TRANSLATION:
            entry.translation = f"{entry.translation} {field.content}".strip()
        elif entry.bundles and not field.apart and field.marker != "nt":
            entry.bundles[-1].others += (field.lines[0],)
    if entry.bundles:
        yield entry


def _unwrapped(fields: Iterable[_Field]) -> list[_Field]:
    """Join the lines of a tier that follow each other: its partner may be wrapped elsewhere.

    After an empty line the same marker starts another bundle, as when the first has no glosses.
    """
    joined: list[_Field] = []
    for field in fields:
        if joined and joined[-1].marker == field.marker and not field.apart:
            joined[-1].lines += field.lines
        else:
            joined.append(replace(field, lines=list(field.lines)))
    return joined


def _filled(
    text: TextFile,
    markers: _Markers,
    padding: Padding,
    records: list[Record | None],
    guessed: Sequence[Record],
) -> bytes:
    changed: dict[int, str | None] = {}
    guesses = iter(guessed)
    if (markers.morphemes or markers.text) in ("mb", "tx"):
        padding = replace(padding, usual=True)
    for entry, record in zip(_entries(_fields(text), markers), records, strict=True):
        if record is None:
            continue
        filler = Filler(record, next(guesses), apart=True)
        if record.unit != "line" and not record.glossed:
            for bundle in entry.bundles:
                changed |= _filled_bundle(text, bundle, markers, padding, filler)
    return with_lines(text, changed)


def _filled_bundle(
    text: TextFile, bundle: _Bundle, markers: _Markers, padding: Padding, filler: Filler
) -> dict[int, str]:
    """Return the lines that change, by number. A tier that was missing follows the one above."""
    if not bundle.upper:
        return {}
    above, below = bundle.upper.lines, bundle.glosses.lines if bundle.glosses else []
    contents: dict[TierLine, str] = {}
    filler.cut, empty = False, not any(line.content.strip() for line in below)
    if empty or _by_lines(bundle, padding, "morpheme"):
        beside = [*(bundle.text.lines if bundle.text and bundle.morphemes else ()), *bundle.others]
        rows = []
        for upper, lower in zip(above, above if empty else below, strict=True):
            lower = lower._replace(content="") if empty else lower
            row, moved = padding.refilled(upper, lower, [] if above[1:] else beside, filler)
            rows.append(row)
            contents |= moved
        morphemes, glosses = zip(*rows, strict=True)
    else:
        whole = ("\n".join(line.content for line in lines) for lines in (above, below))
        morphemes, glosses = (tuple(tier.split("\n")) for tier in filler.filled(*whole))
    if len(below) == len(glosses):
        contents |= zip(below, glosses, strict=True)
    changed = {
        line.number: _marked(text[line.number - 1][: line.indent], content)
        for line, content in contents.items()
        if content.strip() != line.content.strip()
    }
    if len(below) != len(glosses):
        last = (below or above)[-1].number
        kept = [] if below else [changed.get(last, text[last - 1])]
        changed[last] = "\n".join([*kept, *_field(markers.glosses, glosses, above)])
    if filler.cut and not bundle.morphemes:
        marker = markers.morphemes or _MORPHEMES[_TEXT.index(bundle.upper.marker)]
        last = above[-1].number
        line, *rest = changed.get(last, text[last - 1]).split("\n")
        changed[last] = "\n".join([line, *_field(marker, morphemes, above), *rest])
    return changed


def _marked(marker: str, content: str) -> str:
    return f"{marker} {content}" if marker[-1:].strip() else marker + content


def _field(marker: str, contents: Sequence[str], like: list[TierLine]) -> list[str]:
    """Return the lines of a new tier, which have a marker where those of another tier have."""
    lines = zip(contents, like, strict=True)
    return [f"\\{marker} {content}" if line.indent else content for content, line in lines]
