"""The picture of `fit`: where the map fails, the likeliest slips, or the evidence from scenes."""

from lexground.reports.conflicts import datum_noun
from lexground.reports.fit import chance, meanings, report
from lexground.reports.pictures.canvas import Panel, Picture, compose
from lexground.reports.pictures.notes import showing
from lexground.reports.pictures.palette import ALERT, DARK, LIGHT, UNDECIDED
from lexground.reports.pictures.panels import Bar, Bars, Cell, tally
from lexground.reports.text import clip
from lexground.statistical.glosses.slips import Slip
from lexground.verification.fit import Fit

_BARS = 20


def faults(result: Fit) -> Picture:
    verdict = next(report(result))
    if result.given == "glosses":
        return _slips(result, verdict)
    return _guesses(result, verdict) if result.given == "scenes" else _costs(result, verdict)


def _costs(result: Fit, verdict: str) -> Picture:
    failed = len(result.misfits)
    counts = {DARK.means("fitted"): len(result.corpus) - failed, ALERT.means("failed"): failed}
    noun = datum_noun(result.corpus)
    panels: list[Panel] = [Bars([tally(f"{noun}s", counts)], list(counts))]
    sememes, unproved = result.sememes[:_BARS], UNDECIDED.means("another map may avoid these")
    bars = [
        Bar(
            z.sememe,
            [(Cell(ALERT), z.lower_bound), (Cell(unproved), z.cost - z.lower_bound)],
            f"{z.cost:,}",
        )
        for z in sememes
    ]
    if bars:
        panels.append(Bars(bars, [unproved], "Missing and extra tokens of each sememe"))
    cut = showing(sememes, len(result.sememes), "sememes with a cost", "the costliest")
    return compose("Where does the nearest map fail?", [verdict, cut], panels)


def _guesses(result: Fit, verdict: str) -> Picture:
    morphemes, tied = sorted(result.bits, key=lambda w: -result.bits[w])[:_BARS], set(result.tied)
    meaning = meanings(result)
    alone, rivalled = DARK.means("bits of evidence"), LIGHT.means("another meaning does as well")
    bars = [
        Bar(
            f"{clip(w, 20)} → {meaning(w)}",
            [(Cell(rivalled if w in tied else alone), result.bits[w])],
            f"{result.bits[w]:g}",
        )
        for w in morphemes
    ]
    notes = [verdict, showing(morphemes, len(result.bits), "guesses", "the strongest")]
    panels = [Bars(bars, [alone, rivalled])] * bool(bars)
    return compose("Which meanings do the scenes suggest?", notes, panels)


def _slips(result: Fit, verdict: str) -> Picture:
    sure, guessed = ALERT.means("the tiers do not line up"), LIGHT.means("a guess")
    unaligned = [slip for slip in result.slips if slip.suspicion == 1]
    others = result.slips[len(unaligned) :]
    # Neither kind may crowd out the other.
    slips = [*unaligned[: max(_BARS // 2, _BARS - len(others))], *others][:_BARS]
    bars = [
        Bar(
            _place(slip),
            [(Cell(sure if slip.suspicion == 1 else guessed), slip.suspicion)],
            f"{chance(slip)}  {slip.kind}",
        )
        for slip in slips
    ]
    notes = [
        verdict,
        showing(slips, len(result.slips), "places, the likeliest of each kind", "only"),
    ]
    panel = Bars(bars, [sure, guessed], "The estimated chance of a slip")
    return compose("Which glosses should be checked first?", notes, [panel] * bool(bars))


def _place(slip: Slip) -> str:
    form, gloss = (clip(" ".join(tier), 16) for tier in (slip.morphemes, slip.glosses))
    return f"line {slip.line}: {form}" + f" “{gloss}”" * bool(gloss)
