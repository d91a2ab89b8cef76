"""Finding a result's figure, which the module of its command describes."""

from importlib import import_module
from typing import TYPE_CHECKING

from lexground.reports.figure import Figure
from lexground.runtime.errors import InputError, import_extra
from lexground.runtime.result import Result

if TYPE_CHECKING:
    from lexground.reports.picture import Picture

# Both sides are names, so that drawing one result does not import every command's solvers.
_DESCRIBED_IN = {
    **dict.fromkeys(["Solution", "SlackSolution"], "solve"),
    **dict.fromkeys(["Explanation", "SlackExplanation"], "why"),
    "Identifiability": "check",
    **dict.fromkeys(["Prediction", "SlackPrediction"], "predict"),
    "Parse": "parse",
    "Dependencies": "dependencies",
    "Design": "design",
    "Fit": "fit",
    "Senses": "senses",
    "Learning": "learn",
    "Comparison": "compare",
    "Evolution": "evolve",
    "Crosscheck": "crosscheck",
    "Findings": "prove",
    **dict.fromkeys(["Training", "Evaluation", "Choices", "Trace", "Reproduction"], "srn"),
}


def figure_of(result: Result) -> Figure | None:
    """Return the figure that answers a result's question, if it has one."""
    command = _DESCRIBED_IN.get(type(result).__name__)
    return import_module(f"lexground.commands.{command}").figure(result) if command else None


def plot(result: Result, *caveats: str) -> "Picture":
    """Draw a result's figure, with some more notes."""
    if (figure := figure_of(result)) is None:
        kind = type(result).__name__
        raise InputError(f"there is nothing to draw for this result ({kind}); use .rows()")
    import_extra("matplotlib.figure", "plot")
    from lexground.reports.picture import picture

    return picture(figure.noting(*caveats))
