"""The report of `parse`: the readings of a test file, or else the grammar."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from lexground.reports.text import clip, cut, listing, more, plural, table
from lexground.statistical.grammar.summary import SENTENCE, GapInUse, Summary
from lexground.verification.syntax.parse import Outcomes, Parse, ParsedItem

NEEDS = "Sentences that need what training never showed"
RULES_KEY = "In a rule, <role> is a slot for a phrase, and <role/x> one with a gap that x fills."
_ITEMS_SHOWN = 5
_RULES_SHOWN = 40
_CATEGORIES_SHOWN = 30
# A need that fewer of a category's sentences have is not what that category tests.
_LEAST_SHARE = 0.1


def report(result: Parse) -> Iterator[str]:
    if result.summary is None:
        yield f"Undecided: no grammar was learned, since {result.cause and result.cause.advice}."
    elif result.items:
        yield from _readings(result, result.summary)
    else:
        yield from _grammar(result.summary)


def derivations(result: Parse, trees: Mapping[int, Sequence[str]]) -> Iterator[str]:
    """Yield the chosen lines' trees, each with its term and its needs."""
    for item in result.items:
        if item.line in trees:
            yield ""
            yield f"Line {item.line}, {item.status}: {item.sentence}"
            yield from (f"  {line}" for line in trees[item.line])
            if item.term:
                yield f"  Term: {item.term}"
            yield from (f"  Needs: {need}" for need in item.needs)


def _learned(summary: Summary) -> str:
    lines = plural(summary.learned + len(summary.set_aside), "line")
    return f"from {summary.learned:,} of {lines}" if summary.set_aside else f"from {lines}"


def _readings(result: Parse, summary: Summary) -> Iterator[str]:
    tally = result.tally
    by = f"by a grammar induced {_learned(summary)}"
    if tally.correct is not None and tally.accuracy is not None:
        scored = sum(item.correct is not None for item in result.items)
        late = f"; {tally.undecided:,} undecided count as wrong" * bool(tally.undecided)
        share = _percent(tally.accuracy)
        yield f"Exact match: {tally.correct:,} of {scored:,} ({share}), {by}{late}."
    else:
        yield f"One reading each for {tally.parsed:,} of {plural(tally.total, 'sentence')}, {by}."
    right = "" if tally.precision is None else f" ({_percent(tally.precision)} of them right)"
    yield (
        f"{tally.parsed:,} parsed{right}, {tally.ambiguous:,} ambiguous, "
        f"{tally.unparsed:,} unparsed, {tally.unseen:,} with an unseen word."
    )
    if result.cause:
        yield f"{tally.undecided:,} undecided, since {result.cause.advice}."
    yield "This is induction, not proof: another grammar may fit the same lines."
    if tally.needs:
        yield ""
        yield f"{NEEDS}:"
        yield from table([[kind, f"{count:,}"] for kind, count in tally.needs.items()])
    if len(result.categories) > 1:
        yield from ("", *table(category_table(result.categories), most=_CATEGORIES_SHOWN))
    sections: dict[str, Callable[[ParsedItem], str | None]] = {
        "Parsed": lambda i: i.term if i.status == "parsed" and i.correct is None else None,
        "Not as the test file says": lambda i: i.term if i.correct is False else None,
        "Ambiguous": lambda i: (
            "  or  ".join([i.term or "", *i.alternatives]) * (i.status == "ambiguous")
        ),
        "Unparsed": stuck,
    }
    for heading, describe in sections.items():
        if found := [(item, text) for item in result.items if (text := describe(item))]:
            yield ""
            yield f"{heading}:"
            yield from cut(found, lambda pair: _item(*pair), most=_ITEMS_SHOWN)
    if unseen := Counter(word for item in result.items for word in item.unseen):
        yield ""
        yield f"Words that the grammar lacks: {listing([w for w, _ in unseen.most_common()])}."
    yield from _set_aside(summary)


def _item(item: ParsedItem, text: str) -> str:
    return f"line {item.line}: {clip(item.sentence, 100)}  ->  {clip(text, 240)}"


def stuck(item: ParsedItem) -> str | None:
    if item.stuck is None:
        return None
    tokens = item.sentence.split(" ")
    if item.stuck > len(tokens):
        return "it ends too soon"
    return f"stuck at token {item.stuck}, {tokens[item.stuck - 1]}"


def _percent(share: float) -> str:
    """Round down, so that 100% means all."""
    return f"{int(share * 1000 + 1e-9) / 10:.1f}%"


def category_table(categories: Mapping[str, Outcomes]) -> list[list[str]]:
    """Return a header, and each category's outcomes with what its sentences often need."""
    rows = [["category", "sentences", "parsed", "right", "needs"]]
    for name, tally in categories.items():
        shares = {kind: count / tally.total for kind, count in tally.needs.items()}
        needs = [f"{kind} {int(100 * s)}%" for kind, s in shares.items() if s >= _LEAST_SHARE]
        rare = f"each in under {_LEAST_SHARE:.0%}" if shares else "none found"
        if not tally.parsed + tally.ambiguous:
            rare = "not known"
        right = "-" if tally.correct is None else f"{tally.correct:,}"
        rows.append(
            [name, f"{tally.total:,}", f"{tally.parsed:,}", right, ", ".join(needs) or rare]
        )
    return rows


def _grammar(summary: Summary) -> Iterator[str]:
    categories = plural(len(summary.categories), "category", "categories")
    size = plural(len(summary.rules), "rule")
    yield f"Induced {_learned(summary)}: a grammar of {size} and {categories}."
    yield "Another grammar may fit the same lines."
    yield RULES_KEY
    headings = {SENTENCE: "Sentences:"}
    for category in summary.categories[:_CATEGORIES_SHOWN]:
        roles = f" Its phrases fill: {listing(category.roles)}." if category.roles else ""
        headings[category.name] = (
            f"Category {category.name}: {listing(category.labels, most=5)}.{roles}"
        )
    for name, heading in headings.items():
        rules = [rule for rule in summary.rules if rule.category == name]
        yield ""
        yield heading
        yield from table(
            [
                [
                    clip(r.rule, 80),
                    plural(r.uses, "use"),
                    clip(f"line {r.lines[0]}: {r.example}", 80),
                ]
                for r in rules[:_RULES_SHOWN]
            ]
        )
        if len(rules) > _RULES_SHOWN:
            yield more(len(rules) - _RULES_SHOWN)
    if len(summary.categories) > _CATEGORIES_SHOWN:
        yield f"… and {len(summary.categories) - _CATEGORIES_SHOWN:,} more categories, in --json"
    yield ""
    yield "What moves, in training:" if summary.gaps else "Nothing moves in training."
    yield from cut(
        summary.gaps, lambda gap: f"{gap.role} of {gap.rule}  ({gap_notes(gap)})", most=_RULES_SHOWN
    )
    yield from (f"{kind}: {listing(names)}." for kind, names in special(summary).items())
    yield from _set_aside(summary)


def special(summary: Summary) -> dict[str, tuple[str, ...]]:
    """Return the labels and markers that behave unlike the rest, by what they do."""
    kinds = {
        "Labels that move to an edge": summary.fillers,
        "Labels that may be silent": summary.silent,
        "These markers follow no pattern, and may stand anywhere": summary.free_markers,
    }
    return {kind: names for kind, names in kinds.items() if names}


def gap_notes(gap: GapInUse) -> str:
    fate = "takes along" if gap.carried else "drops"
    notes = [plural(gap.uses, "use"), *["controlled"] * gap.controlled]
    notes += [f"{fate} {' '.join(gap.markers)}"] * bool(gap.markers)
    return ", ".join(notes)


def _set_aside(summary: Summary) -> Iterator[str]:
    if summary.set_aside:
        yield ""
        yield f"Set aside from training: {plural(len(summary.set_aside), 'line')}."
        yield from cut(
            summary.set_aside, lambda s: clip(f"line {s.line}: {s.reason}"), most=_ITEMS_SHOWN
        )
