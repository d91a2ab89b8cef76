"""The picture of `parse`: the outcomes by category or, with no test file, the rules in use."""

from lexground.reports.parse import RULES_KEY
from lexground.reports.pictures.canvas import Picture, compose
from lexground.reports.pictures.notes import showing
from lexground.reports.pictures.palette import (
    ABSENT,
    ALERT,
    ASIDE,
    DARK,
    LIGHT,
    MEDIUM,
    UNDECIDED,
    Fill,
)
from lexground.reports.pictures.panels import Bar, Bars, Cell, by_category, count_outcomes
from lexground.reports.premises import unfinished
from lexground.reports.text import plural
from lexground.statistical.grammar.summary import Summary
from lexground.verification.syntax.parse import Parse, ParsedItem

_RULES = 25
_RIGHT, _WRONG = DARK.means("best reading right"), ALERT.means("best reading wrong")
_UNSCORED = {
    "parsed": MEDIUM.means("one reading, not scored"),
    "ambiguous": LIGHT.means("ambiguous, not scored"),
    "unparsed": ASIDE.means("unparsed"),
    "unseen": ABSENT.means("unseen word"),
    "undecided": UNDECIDED,
}


def outcomes(result: Parse) -> Picture:
    title = "Which test sentences does the induced grammar parse?"
    notes = ["This is induction, not proof.", unfinished(result.cause)]
    if result.summary is None:
        return compose("No grammar was learned.", notes[1:], [])
    if aside := len(result.summary.set_aside):
        notes.append(f"Set aside from training: {plural(aside, 'line')}.")
    if not result.items:
        return _rules(result.summary, notes)
    found = ((item.category or "no category", _outcome(item)) for item in result.items)
    whole, categories = count_outcomes([_RIGHT, _WRONG, *_UNSCORED.values()], found)
    bars, cut = by_category(whole, categories, "categories")
    return compose(title, [*notes, cut], [bars])


def _outcome(item: ParsedItem) -> Fill:
    if item.term is None or item.correct is None:
        return _UNSCORED[item.status]
    return _RIGHT if item.correct else _WRONG


def _rules(summary: Summary, notes: list[str]) -> Picture:
    rules = sorted(summary.rules, key=lambda rule: -rule.uses)[:_RULES]
    bars = [
        Bar(r.rule, [(Cell(DARK), r.uses)], f"{r.uses:,} in category {r.category}") for r in rules
    ]
    notes = [*notes, RULES_KEY, showing(rules, len(summary.rules), "rules", "the commonest")]
    return compose("How often does training use each rule?", notes, [Bars(bars)] * bool(bars))
