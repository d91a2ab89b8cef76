"""The slips that `fit` finds in interlinear text, each located as the file's owner finds it."""

from collections.abc import Iterator
from functools import partial

from lexground.commands.quoting import glossed
from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Record
from lexground.reports.cells import Glossed, Keywords
from lexground.reports.figure import Figure
from lexground.reports.palette import ALERT, LIGHT
from lexground.reports.panels import Bar, Bars, Cell
from lexground.reports.sections import Cells, Section, Table
from lexground.reports.wording import clip, showing
from lexground.statistical.glosses.slips import Slip
from lexground.verification.fit_result import Fit

_SHOWN = 20
_SURE, _GUESSED = ALERT.means("the tiers do not line up"), LIGHT.means("a guess")
_LINE = (
    "{where}: {kind}: {morphemes}",
    " is glossed {glosses}",
    " {fault}",
    "; probably {probably}",
    "; the other is at {other}",
    " ({chance})",
    "\n  ‘{translation}’",
)


def sections(result: Fit) -> Iterator[Section]:
    slips, row = result.slips, partial(_row, result)
    unaligned = [slip for slip in slips if slip.suspicion == 1]
    yield Table("Tiers that do not line up", unaligned, row, most=_SHOWN, line=_LINE)
    yield Table(
        "Possible slips",
        slips[len(unaligned) :],
        row,
        note="The likeliest come first. Each is a guess.",
        heading="Possible slips by morpheme, likeliest first. Each is a guess:",
        most=_SHOWN,
        line=_LINE,
        group="{usually}",
    )


def _row(result: Fit, slip: Slip) -> Cells:
    sure, corpus = slip.suspicion == 1, result.corpus
    other = None if slip.other_record is None else corpus.records[slip.other_record]
    between = " or " if other else " "
    return {
        "where": _where(corpus, slip.place, slip.line, slip.line_to_edit),
        "kind": slip.kind,
        "morphemes": between.join(slip.morphemes),
        "glosses": between.join(slip.glosses),
        "fault": "" if slip.glosses else "has no gloss",
        "probably": " ".join(slip.guess or ()),
        "other": other and (other.place or f"line {other.line}"),
        "chance": "" if sure else _chance(slip),
        "usually": "" if sure else f"{slip.morpheme} -> {result.lexicon[slip.morpheme]}",
        "sentence": _in_place(slip, corpus.records[slip.record]),
        "translation": slip.translation,
        "": Keywords([(_SURE if sure else _GUESSED).label]),
    }


def _where(corpus: Corpus, place: str, line: int, line_to_edit: int) -> str:
    # A FLEx text is edited in FLEx, where the lines of its export mean nothing.
    if place and corpus.source and corpus.source.format == "flextext":
        return place
    return f"{place}, edit line {line_to_edit}" if place else f"line {line}"


def _in_place(slip: Slip, record: Record) -> Glossed:
    def involved(morpheme: str, gloss: str) -> bool:
        # Where one tier is short, the other's entries stand beside a blank or out of place.
        if morpheme in slip.morphemes:
            return gloss in slip.glosses or not (gloss and slip.glosses)
        return not morpheme and gloss in slip.glosses

    return glossed(record, involved)


def _chance(slip: Slip) -> str:
    """Return a slip's suspicion, which rounding does not make a certainty."""
    return f"{slip.suspicion if slip.suspicion == 1 else min(slip.suspicion, 0.99):.2f}"


def figure(result: Fit, verdict: str) -> Figure:
    unaligned = [slip for slip in result.slips if slip.suspicion == 1]
    others = result.slips[len(unaligned) :]
    # Neither kind may crowd out the other.
    slips = [*unaligned[: max(_SHOWN // 2, _SHOWN - len(others))], *others][:_SHOWN]
    bars = [
        Bar(
            _label(result.corpus, slip),
            [(Cell(_SURE if slip.suspicion == 1 else _GUESSED), slip.suspicion)],
            f"{_chance(slip)}  {slip.kind}",
        )
        for slip in slips
    ]
    cut = showing(slips, len(result.slips), "places, the likeliest of each kind", "only")
    panel = Bars(bars, [_SURE, _GUESSED], "The estimated chance of a slip")
    return Figure("Which glosses should be checked first?", [verdict, cut], [panel])


def _label(corpus: Corpus, slip: Slip) -> str:
    form, gloss = (clip(" ".join(tier), 16) for tier in (slip.morphemes, slip.glosses))
    where = _where(corpus, slip.place, slip.line, slip.line_to_edit)
    return f"{where}: {form} “{gloss}”" if gloss else f"{where}: {form}"
