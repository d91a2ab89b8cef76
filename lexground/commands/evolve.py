"""`lexground evolve`."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.learners import (
    add_learners,
    grouped,
    premises,
    protect_learners,
    short,
    untold,
)
from lexground.commands.premises import holds, unfinished
from lexground.commands.reading import add_corpora
from lexground.commands.sweeping import add_sweeping, sweeping
from lexground.formal.corpus import Corpus
from lexground.reports.figure import Figure
from lexground.reports.panels import Curves
from lexground.reports.sections import Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import clauses, listing, percent, plural, sentence
from lexground.verification.learning import evolve as defaults
from lexground.verification.learning.evolve import Chain, Evolution, evolve

_COLUMNS = ("retained", "intelligible", "fidelity", "size")
_MEASURES = {
    "retained": "share that mean what the founder's did",
    "fidelity": "share that mean what the parent's did",
    "size": "sememe tokens in a meaning",
}
_LARGE = 100
_TERMS = {
    "founder": "The first speaker, whose map the others descend from.",
    "chain": "A line of learners, each of which hears the one before it.",
    "bottleneck": "How many sentences each learner hears.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, optional=True, corpus="what speakers say (default: a generated corpus)")
    options.add_common(parser, run, timeout=None)
    add_learners(parser, defaults.DEFAULT_LEARNERS)
    add = parser.add_argument
    add("--lexicon", type=options.Input, help="the founder's map (default: one that fits FILE)")
    for name, nargs, default, purpose in (
        ("bottleneck", "+", defaults.DEFAULT_BOTTLENECK, "sentences that a child hears"),
        ("generations", None, defaults.DEFAULT_GENERATIONS, "children in a chain"),
        ("seeds", None, defaults.DEFAULT_SEEDS, "chains for each learner and bottleneck"),
    ):
        help = f"{purpose} (default: {default})"
        add(
            f"--{name}", type=options.positive, nargs=nargs, default=default, metavar="N", help=help
        )
    add(
        "--gaps",
        choices=("invent", "forget"),
        default="invent",
        help="a morpheme not learned gets a random sememe (the default), or none",
    )
    options.add_prior(parser)
    options.add_views(parser)
    add_sweeping(parser)


def run(arguments: argparse.Namespace, corpus: Corpus | None = None) -> Answer:
    with sweeping(arguments, "chains") as sweep:
        result = evolve(
            corpus,
            protect_learners(arguments, arguments.learner or defaults.DEFAULT_LEARNERS),
            lexicon=options.lexicon(arguments, arguments.lexicon),
            known=options.known(arguments),
            assume=arguments.assume,
            scene=arguments.scene,
            bottleneck=arguments.bottleneck,
            generations=arguments.generations,
            seeds=arguments.seeds,
            gaps=arguments.gaps,
            timeout=arguments.timeout,
            seed=arguments.seed,
            **sweep,
        )
    return Answer(result, sections(result), Exit.ANSWERED if result.complete else Exit.UNDECIDED)


def sections(result: Evolution) -> Iterator[Section]:
    notes = []
    if result.cause:
        notes.append(
            f"Undecided after {plural(len(result.chains), 'chain')}: {result.cause.advice}."
        )
    conditions = grouped(result.chains, _condition).values()
    if conditions:
        notes += [_headline(result, conditions), untold(result.untold)]
    if conditions and result.non_additive:
        lacking = listing(result.non_additive)
        notes.append(f"The founder lacks the sememes that no map fits: {lacking}.")
    yield Verdict(notes[0], notes[1:])
    if conditions:
        yield Table("The last generation", conditions, _row, heading="", most=None)
        start = result.chains[0].generations[0].size
        keys = [
            "Retained, intelligible: morphemes, sentences that mean what they did to the founder.",
            "Fidelity: morphemes that mean what they did to the parent.",
            f"Size: sememe tokens in a meaning, which began at {start:.2f}.",
        ]
        yield Prose(keys, joined=True)
    yield Terms(_TERMS)


def _headline(result: Evolution, conditions: Iterable[Sequence[Chain]]) -> str:
    retained = [_mean(chains, "retained") for chains in conditions]
    kept = " to ".join(dict.fromkeys(f"{extreme(retained):.0%}" for extreme in (min, max)))
    first = result.chains[0]
    return sentence(
        *premises(result.assume, result.known),
        _share(result),
        f"after {plural(first.generations[-1].generation, 'generation')}, {kept} of "
        f"{plural(len(first.language), 'morpheme')} keep the founder's meaning",
    )


def _share(result: Evolution) -> str:
    if result.covered == 1:
        return ""
    return f"on the sememes covered ({percent(result.covered)} of sememe tokens)"


def _row(chains: Sequence[Chain]) -> Cells:
    means = {column: _mean(chains, column) for column in _COLUMNS}
    return {
        "learner": chains[0].learner,
        "bottleneck": chains[0].bottleneck,
        "chains": len(chains),
        **{name: f"{mean:.2f}" if mean < _LARGE else f"{mean:.3g}" for name, mean in means.items()},
    }


def _mean(chains: Sequence[Chain], measure: str) -> float:
    return fmean(getattr(chain.generations[-1], measure) for chain in chains)


def _condition(chain: Chain) -> str:
    return f"{chain.learner}, hearing {chain.bottleneck:,}"


def figure(result: Evolution) -> Figure:
    conditions = grouped(result.chains, _condition)
    notes = [
        holds(clauses(*premises(result.assume, result.known), _share(result))),
        unfinished(result.cause),
    ]
    if result.non_additive:
        notes.append(f"Left out, since no map fits them: {listing(result.non_additive)}.")
    if len(conditions) < len(result.chains):
        notes.append("A curve is the mean of several chains, and their range is shaded.")
    panels = []
    for measure, title in _MEASURES.items() if result.chains else ():
        runs = {
            short(name): [[getattr(g, measure) for g in chain.generations] for chain in chains]
            for name, chains in conditions.items()
        }
        largest = max(y or 0 for chains in runs.values() for chain in chains for y in chain)
        xs = range(len(result.chains[0].generations))
        logarithmic = largest > _LARGE
        panels.append(Curves(title, "generation", xs, runs, logarithmic=logarithmic))
    return Figure("Do morphemes keep their meanings down the generations?", notes, panels, 3)
