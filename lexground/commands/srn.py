"""`lexground srn`: the puzzle task and the simple recurrent network."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from statistics import mean
from typing import Any

from lexground import srn
from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.nets.bridge import Trace, WordHeard
from lexground.nets.episodes import Episodes, commands_of
from lexground.nets.evaluation import Evaluation, Fold
from lexground.nets.network import Regime
from lexground.nets.prediction import Choice, Choices
from lexground.nets.simulation_one import PAPERS_EPOCHS, SimulationOne, TrainingRun
from lexground.nets.simulation_two import DEFAULT_ORDER, SimulationTwo
from lexground.nets.training import Training
from lexground.reports.cells import Keywords
from lexground.reports.figure import Figure, Panel
from lexground.reports.palette import ALERT, BLANK, DARK, LIGHT, MEDIUM, Fill
from lexground.reports.panels import Areas, Bar, Bars, Cell, Grid
from lexground.reports.sections import Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import listing, plural, showing, span
from lexground.runtime.result import Result

Parser = argparse.ArgumentParser
Arguments = argparse.Namespace
Outcome = Training | Evaluation | Choices | Trace | srn.Reproduction

_SIGNIFICANT = 0.05
# The least p that n speakers can give is 2 / 2ⁿ.
_FEWEST_SPEAKERS = 6
_PIECES_SHOWN = 12
_WORDS, _PIECES, _BELIEF_BANDS = 40, 30, 5
_FILLS = {True: DARK.means("right"), False: ALERT.means("wrong"), None: MEDIUM.means("no target")}
_ALLOWED = LIGHT.means("blocks that the words so far allow")
_MODELS = {
    "accuracy": "network",
    "bag_of_words": "bag of words",
    "prior_only": "prior only",
    "chance": "chance",
}
_BELIEF = "The black area is the belief in each piece after each word."
_TERMS = {
    "command, piece": "What a speaker says, and one of the things that it may refer to.",
    "episode": "One speaker's commands for one puzzle.",
    "belief": "The probability that the network gives to a piece.",
    "bag of words": "A linear support vector machine on words, word pairs and runs of letters.",
    "prior only": "The same kind of machine, which sees the available pieces and hears no words.",
    "p": "The chance of so large a lead if either model were as likely to lead on each speaker.",
    "epoch": "One pass over the training commands.",
}


@dataclass(frozen=True)
class Written(Result):
    commands: int
    simulated: bool


def configure(parser: Parser) -> None:
    commands = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(
        name: str, run: Callable[[Arguments], Answer], *adders: Callable[[Parser], None]
    ) -> None:
        summary = _SUMMARIES[name]
        leaf = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for add in adders:
            add(leaf)
        options.add_common(leaf, run, timeout=None, unread=_UNREAD.get(name, ()))

    action("reproduce", _reproduce, _add_simulations, _add_order, options.add_views)
    action(
        "train",
        _train,
        _add_file,
        _add_recipe,
        _add_network_output,
        partial(options.add_views, csv=False),
    )
    action("evaluate", _evaluate, _add_file, _add_recipe, _add_adapt, options.add_views)
    action("predict", _predict, _add_network, _add_file, _add_adapt, options.add_views)
    action("trace", _trace, _add_network, _add_command, options.add_views)
    action("corpus", _corpus, _add_speakers, _add_order)


_UNREAD = {"trace": ["seed"], "corpus": ["timeout"]}
_SUMMARIES = {
    "reproduce": "run St. John's two simulations, the second on simulated speakers",
    "train": "train a network on a table of commands, and save it",
    "evaluate": "score the network and its baselines on speakers held out",
    "predict": "choose a piece for each command of a table",
    "trace": "show the belief after each word of a command",
    "corpus": "write the puzzle's artificial corpus, or simulated speakers",
}


def _reproduce(arguments: Arguments) -> Answer:
    simulations = [arguments.simulation] if arguments.simulation else [1, 2]
    settings = _options(arguments, "seeds", "order", "epochs", "seed")
    with options.progress_bar("epochs") as progress:
        result = srn.reproduce(simulations=simulations, progress=progress, **settings)
    first, second = result.simulation_1, result.simulation_2
    report = chain(
        _simulation_one(first) if first else (), _simulation_two(second) if second else ()
    )
    return _answer(result, report)


def _train(arguments: Arguments) -> Answer:
    episodes = srn.read(arguments.file, encoding=arguments.encoding)
    settings = _options(arguments, "regime", "seeds", "epochs", "seed")
    with options.progress_bar("epochs") as progress:
        result = srn.train(episodes, progress=progress, **settings)
    if result.network:
        srn.save(result.network, arguments.output)
    report = _training(result, arguments.output)
    return _answer(result, report).adding(_was_read(episodes))


def _evaluate(arguments: Arguments) -> Answer:
    episodes = srn.read(arguments.file, encoding=arguments.encoding)
    settings = _options(arguments, "adapt", "regime", "seeds", "epochs", "seed")
    with options.progress_bar("folds") as progress:
        result = srn.evaluate(episodes, progress=progress, **settings)
    return _answer(result, _evaluation(result)).adding(_was_read(episodes))


def _predict(arguments: Arguments) -> Answer:
    network = srn.load(arguments.network)
    episodes = srn.read(arguments.file, encoding=arguments.encoding)
    result = srn.predict(network, episodes, **_options(arguments, "adapt", "seed"))
    return _answer(result, _prediction(result)).adding(_was_read(episodes))


def _trace(arguments: Arguments) -> Answer:
    network = srn.load(arguments.network)
    result = srn.trace(network, arguments.words, **_options(arguments, "available"))
    return _answer(result, _beliefs(result))


def _corpus(arguments: Arguments) -> Answer:
    episodes = srn.corpus(speakers=arguments.speakers, order=arguments.order, seed=arguments.seed)
    srn.write(episodes, arguments.output)
    result = Written(len(commands_of(episodes)), simulated=bool(arguments.speakers))
    kind = "simulated command" if result.simulated else "artificial command"
    return Answer(
        result, [Verdict(f"Wrote {plural(result.commands, kind)} to {arguments.output}.")]
    )


def _options(arguments: Arguments, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in (*names, "timeout")}


def _answer(result: Outcome, report: Iterable[Section]) -> Answer:
    if result.cause:
        return Answer(result, [Verdict(_undecided(result)), *report], Exit.UNDECIDED)
    return Answer(result, [*report, Terms(_TERMS)])


def _undecided(result: Outcome) -> str:
    return f"Undecided: {result.cause.advice}." if result.cause else ""


def _add_file(parser: Parser) -> None:
    columns = "speaker, episode, step, available, command and target"
    parser.add_argument("file", type=options.Input, metavar="FILE", help=f"a table with {columns}")
    parser.add_argument("--encoding", metavar="NAME", help="such as windows-1252 (default: UTF-8)")


def _add_recipe(parser: Parser) -> None:
    add, regimes = parser.add_argument, list(map(str, Regime))
    add("--regime", choices=regimes, default=Regime.MODERN, help="how to train (default: modern)")
    averaged = "networks to train and average (default: %(default)s)"
    add("--seeds", type=options.positive, default=srn.MEMBERS, metavar="N", help=averaged)
    add(
        "--epochs",
        type=options.positive,
        metavar="N",
        help="(default: 8 to 30 by size; paper: 400)",
    )


def _add_network_output(parser: Parser) -> None:
    options.add_output(parser, "write the network, as .npz", required=True)


def _add_network(parser: Parser) -> None:
    parser.add_argument(
        "network", type=options.Input, metavar="NETWORK", help="a file from `srn train`"
    )


def _add_adapt(parser: Parser) -> None:
    parser.add_argument(
        "--adapt", action="store_true", help="use the targets of each speaker's finished episodes"
    )


def _add_command(parser: Parser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD", help="the command")
    parser.add_argument(
        "--available", nargs="+", metavar="PIECE", help="the pieces not yet placed (default: all)"
    )


def _add_simulations(parser: Parser) -> None:
    add, runs = parser.add_argument, "runs of each (default: %(default)s)"
    add("--simulation", type=int, choices=(1, 2), help="run only this one")
    add("--seeds", type=options.positive, default=srn.REPRODUCED_SEEDS, metavar="N", help=runs)
    add(
        "--epochs",
        type=options.positive,
        metavar="N",
        help="(default: up to 3,500 in 1, and 400 in 2)",
    )


def _add_speakers(parser: Parser) -> None:
    options.add_output(parser, "write the table", required=True)
    parser.add_argument(
        "--speakers",
        type=options.positive,
        default=0,
        metavar="N",
        help="simulate this many speakers",
    )


def _add_order(parser: Parser) -> None:
    strength = "how often simulated speakers keep the standard order (default: %(default)s)"
    parser.add_argument("--order", type=float, default=DEFAULT_ORDER, metavar="P", help=strength)


def _was_read(episodes: Episodes) -> Prose:
    speakers = plural(len({episode.speaker for episode in episodes}), "speaker")
    commands = plural(len(commands_of(episodes)), "command")
    return Prose([f"Read {commands} in {plural(len(episodes), 'episode')}, from {speakers}."])


def _training(result: Training, path: str) -> Iterator[Section]:
    if result.network:
        right = f"{result.training_accuracy:.1%}"
        yield Verdict(
            f"Trained {plural(result.seeds, 'seed')} for {plural(result.epochs, 'epoch')} "
            f"in the {result.regime} regime, and wrote {path}.",
            [
                f"It gets {right} of these commands; `srn evaluate` tests others.",
                _masking([result.network.masked]),
                "It remembers what each speaker has said." if result.remembers else "",
            ],
        )


def _evaluation(result: Evaluation) -> Iterator[Section]:
    def row(name: object, commands: int, scores: Evaluation | Fold) -> Cells:
        shares = {model: f"{getattr(scores, key):.1%}" for key, model in _MODELS.items()}
        return {"fold": name, "commands": commands, **shares}

    rows = [row(fold.fold, fold.commands, fold) for fold in result.folds]
    if result.accuracy is not None:
        adapting = ", adapting to each" if result.adapt else ""
        headline = f"The network gets {result.accuracy:.1%} on speakers held out{adapting}."
        yield Verdict(headline, _against_the_bag(result))
        rows.append(row("all", sum(fold.commands for fold in result.folds), result))
    if result.folds:
        yield Table("Folds", rows, heading="", most=None)
        yield Prose([_masking([fold.masked for fold in result.folds])])


def _against_the_bag(result: Evaluation) -> list[str]:
    leads = [lead for fold in result.folds for lead in fold.leads]
    apart = result.p_value is not None and result.p_value < _SIGNIFICANT
    verb = ("beats" if sum(leads) > 0 else "loses to") if apart else "ties with"
    evidence = f"p = {result.p_value:.2g} over {len(leads):,} speakers"
    notes = [f"It {verb} a bag of words ({result.bag_of_words:.1%}; {evidence})."]
    if len(leads) < _FEWEST_SPEAKERS:
        notes.append(f"With fewer than {_FEWEST_SPEAKERS} speakers, no difference is significant.")
    return notes


def _masking(masked: list[bool]) -> str:
    if all(masked):
        return "Only available pieces are chosen, since every training target was available."
    folds = " in the folds where" if any(masked) else ", since"
    return f"Any piece may be chosen{folds} some training targets were not available."


def _prediction(result: Choices) -> Iterator[Section]:
    if not result.items:
        return
    judged = plural(sum(item.correct is not None for item in result.items), "command")
    right = (
        ""
        if result.accuracy is None
        else f"Right on {result.accuracy:.1%} of the {judged} with a target."
    )
    yield Verdict(f"Chose a piece for {plural(len(result.items), 'command')}.", [right])
    line = "line {line}: {choice} ({belief})", ", not {missed target}", ": {command}"
    yield Table("Choices", result.items, _choice, heading="", line=line, joined=True)
    yield Prose([_unknown(word for item in result.items for word in item.unknown)], joined=True)


def _choice(item: Choice) -> Cells:
    return {
        "line": item.line,
        "command": item.command,
        "choice": item.choice,
        "belief": f"{item.belief:.2f}",
        "missed target": item.target if item.correct is False else None,
        "": Keywords([_FILLS[item.correct].label]),
    }


def _unknown(words: Iterable[str]) -> str:
    distinct = dict.fromkeys(words)
    return f"Words not met in training: {listing(distinct)}." if distinct else ""


def _beliefs(result: Trace) -> Iterator[Section]:
    if not result.steps or not result.choice:
        return
    belief, pieces = result.steps[-1].belief[result.choice], _likeliest(result, _PIECES_SHOWN)

    def row(step: WordHeard) -> Cells:
        marks = dict.fromkeys(step.allowed or (), "*")
        return {"": step.word} | {p: f"{step.belief[p]:.2f}{marks.get(p, '')}" for p in pieces}

    yield Verdict(f"The network chooses {result.choice}, with belief {belief:.2f}.")
    yield Table("Belief after each word", result.steps, row, heading="", most=None, joined=True)
    if result.agreement is None:
        notes = ["This command is outside the puzzle's grammar, so it has no exact answer."]
    else:
        notes = [
            "* marks the blocks that the words so far allow.",
            f"Agreement: {result.agreement:.2f} (guessing would get {result.chance:.2f}).",
        ]
        if result.steps[-1].allowed is None:
            notes.append(
                "Rows without a * are outside the puzzle's grammar, so have no exact answer."
            )
    yield Prose([*notes, _unknown(s.word for s in result.steps if not s.known)], joined=True)


def _likeliest(trace: Trace, most: int) -> list[str]:
    """Return the pieces that are likeliest in the end, in their own order."""
    final = trace.steps[-1].belief
    likeliest = sorted(final, key=final.__getitem__, reverse=True)[:most]
    return [piece for piece in final if piece in likeliest]


def _simulation_one(result: SimulationOne) -> Iterator[Section]:
    paper, modern = ([run for run in result.runs if run.regime == regime] for regime in Regime)
    in_time = sum(run.mastered and run.epochs <= PAPERS_EPOCHS for run in paper)
    yield Verdict(
        f"Simulation 1: in the paper's regime, {sum(run.mastered for run in paper)} of "
        f"{plural(len(paper), 'seed')} mastered all 138 commands, "
        f"{in_time} by its {PAPERS_EPOCHS:,} epochs."
    )
    yield Table("Simulation 1", (paper, modern), _runs, heading="", joined=True)


def _runs(runs: list[TrainingRun]) -> Cells:
    return {
        "regime": runs[0].regime,
        "mastered": f"{sum(run.mastered for run in runs)} of {len(runs)}",
        "epochs": span(min(run.epochs for run in runs), max(run.epochs for run in runs)),
        "unseen commands": f"{mean(run.unseen for run in runs):.1%}",
    }


def _simulation_two(result: SimulationTwo) -> Iterator[Section]:
    conditions = result.conditions
    yield Verdict(
        f"Simulation 2, on simulated speakers: a standard order of strength {result.order:g} "
        f"overrides {conditions[0].overridden:.1%} of commands that break it."
    )
    shares = {
        "order broken: overridden": [c.overridden for c in conditions],
        "order broken: followed": [c.followed for c in conditions],
        "usual speakers: right": [c.accuracy for c in conditions],
        **{f"  {habit}": [c.habits[habit] for c in conditions] for habit in conditions[0].habits},
    }
    rows = (
        {"training": name} | {c.training: f"{s:.1%}" for c, s in zip(conditions, row, strict=True)}
        for name, row in shares.items()
    )
    yield Table("Simulation 2", rows, heading="", most=None, joined=True)
    note = "The paper's own speakers are unpublished, so its 53% is not comparable with these."
    yield Prose([note], joined=True)


def figure(result: Outcome) -> Figure:
    match result:
        case Training():
            drawn = _training_bar(result)
        case Evaluation():
            drawn = _model_bars(result)
        case Choices():
            drawn = _belief_bands(result)
        case Trace():
            drawn = _trace_areas(result)
        case srn.Reproduction():
            drawn = _simulations(result)
    return drawn.noting(_undecided(result))


def _training_bar(result: Training) -> Figure:
    share = result.training_accuracy
    panels = [] if share is None else [Bars([_share("training commands", share)])]
    notes = ["This says nothing about new speakers."]
    return Figure("How many of its own commands does the network get right?", notes, panels)


def _model_bars(result: Evaluation) -> Figure:
    bars = []
    for key, name in _MODELS.items() if result.accuracy is not None else ():
        folds = [getattr(fold, key) for fold in result.folds]
        bar = _share(name, getattr(result, key), DARK if key == "accuracy" else LIGHT)
        bars.append(bar._replace(remark=f"{bar.remark} (folds {min(folds):.0%}–{max(folds):.0%})"))
    notes = ["The models adapt to each speaker." if result.adapt else ""]
    title = "How often is each model right on speakers held out?"
    return Figure(title, notes, [Bars(bars)])


def _belief_bands(result: Choices) -> Figure:
    counts = [dict.fromkeys(_FILLS.values(), 0) for _ in range(_BELIEF_BANDS)]
    for item in result.items:
        counts[min(int(item.belief * _BELIEF_BANDS), _BELIEF_BANDS - 1)][_FILLS[item.correct]] += 1
    bars = [
        Bar(
            f"belief {band / _BELIEF_BANDS:.1f} to {(band + 1) / _BELIEF_BANDS:.1f}",
            [(Cell(fill, f"{n:,}"), n) for fill, n in counts[band].items()],
            f"{sum(counts[band].values()):,}",
        )
        for band in reversed(range(_BELIEF_BANDS))
    ]
    panels = [Bars(bars, list(_FILLS.values()))] if result.items else []
    return Figure("How sure is the network of its choices?", [], panels)


def _trace_areas(result: Trace) -> Figure:
    title = "Which piece does the network have in mind?"
    if not (steps := result.steps[-_WORDS:]):
        return Figure(title)
    notes = [
        _BELIEF,
        showing(steps, len(result.steps), "words", "the last"),
        showing(_likeliest(result, _PIECES), len(steps[0].belief), "pieces", "the likeliest"),
    ]
    return Figure(title, notes, [_areas(result, len(steps))])


def _areas(trace: Trace, rows: int) -> Areas:
    """Return belief after each word, in the manner of St. John's Figure 3."""
    steps, pieces = trace.steps[-_WORDS:], _likeliest(trace, _PIECES)
    cells = [[Cell(_ALLOWED if p in (s.allowed or ()) else BLANK) for p in pieces] for s in steps]
    grid = Grid([step.word for step in steps], pieces, cells, [_ALLOWED])
    return Areas(grid, [[step.belief[piece] for piece in pieces] for step in steps], rows)


def _simulations(result: srn.Reproduction) -> Figure:
    """Return Simulation 1's beliefs word by word or, without it, Simulation 2's conditions."""
    if first := result.simulation_1:
        rows = max(len(each.steps) for each in first.traces)
        panels: list[Panel] = [_areas(each, rows) for each in first.traces]
        title = "Simulation 1: which piece does the network have in mind?"
        return Figure(title, [_BELIEF], panels, across=len(panels))
    fills = (
        DARK.means("follows the command"),
        ALERT.means("keeps the order"),
        BLANK.means("neither"),
    )
    bars = []
    for c in result.simulation_2.conditions if result.simulation_2 else ():
        shares = c.followed, c.overridden, 1 - c.followed - c.overridden
        parts = [(Cell(fill, f"{s:.0%}"), s) for fill, s in zip(fills, shares, strict=True)]
        bars.append(Bar(c.training, parts))
    notes = ["The speakers are simulated. Each bar is one kind of training."] if bars else []
    title = "Simulation 2: what does the network do when a command breaks the standard order?"
    return Figure(title, notes, [Bars(bars, fills)])


def _share(name: str, share: float, fill: Fill = DARK) -> Bar:
    return Bar(name, [(Cell(fill), share), (Cell(BLANK), 1 - share)], f"{share:.1%}")
