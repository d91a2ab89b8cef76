"""Timings as the manual's tables and plot."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.job import Job
from benchmarks.measure import Timing

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
HEADER = (
    "| Job | Size | API, s | Command, s | Peak MB | Peers, s | Speed-up |\n"
    "|---|---|--:|--:|--:|---|--:|"
)
# A row that has a speed-up: its job, its size and the figure.
RATIO = re.compile(r"^\| (.+?) \| (.+?) \|.*\| ([<>]?)([\d.,]+)× \|$", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    job: Job
    ours: Timing
    command: Timing | None
    peers: dict[str, Timing]

    @property
    def agrees(self):
        finished = [t.answer for t in [self.ours, *self.peers.values()] if t.seconds is not None]
        return all(answer == finished[0] for answer in finished)

    @property
    def speed_up(self):
        """The fastest peer's time over ours; a bound if either side was stopped."""
        if not self.agrees:
            return "ANSWERS DIFFER"
        best = min(filter(None, (t.seconds for t in self.peers.values())), default=None)
        if not self.peers or not (best or self.ours.seconds):
            return ""
        ratio = (best or self.job.limit) / (self.ours.seconds or self.job.limit)
        return f"{'>' if best is None else '' if self.ours.seconds else '<'}{_figure(ratio)}×"


def row(outcome):
    job, command = outcome.job, outcome.command

    def seconds(timing, limit=job.limit):
        return f">{limit:g}" if timing.seconds is None else _figure(timing.seconds)

    peers = sorted(outcome.peers.items(), key=lambda peer: peer[1].seconds or job.limit)
    cells = [
        job.name,
        job.size,
        seconds(outcome.ours),
        seconds(command, 3 * job.limit) if command else "",
        f"{command.megabytes:,.0f}" if command and command.megabytes else "",
        "; ".join(f"{name} {seconds(timing)}" for name, timing in peers),
        outcome.speed_up,
    ]
    return f"| {' | '.join(cells)} |"


def write_docs(area, outcomes, seed):
    """Replace an area's table in the page, then plot every speed-up that the page has."""
    text, rows = PAGE.read_text(encoding="utf-8"), "\n".join(map(row, outcomes))
    start, end = f"<!-- {area} -->", f"<!-- /{area} -->"
    before, after = text[: text.index(start)], text[text.index(end) :]
    text = f"{before}{start}\n{HEADER}\n{rows}\n\nSeed {seed}.\n{after}"
    PAGE.write_text(text, encoding="utf-8")
    _plot(RATIO.findall(text))


def _plot(found):
    from matplotlib.figure import Figure

    from lexground.reports.images import save_figure

    ratios = [float(ratio.replace(",", "")) for *_, ratio in found]
    figure = Figure(figsize=(9, 1 + 0.17 * len(found)), dpi=130, layout="constrained")
    axes = figure.subplots()
    colours = ["#cc3311" if r < 1 else "#ee9933" if r < 2 else "#4477aa" for r in ratios]
    bars = axes.barh(range(len(found)), [r - 1 for r in ratios], left=1, color=colours)
    axes.bar_label(bars, [f"{sign}{ratio}×" for *_, sign, ratio in found], padding=2, fontsize=7)
    axes.set_yticks(range(len(found)), [f"{job}: {size}" for job, size, *_ in found], fontsize=7)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="grey", linewidth=0.8, linestyle=":")
    axes.set(xscale="log", xlabel="Fastest peer's time over lexground's (dotted: 2×)")
    axes.set(xlim=(min(*ratios, 1) / 4, max(ratios) * 5), ylim=(len(found), -1))
    save_figure(figure, PAGE.with_suffix(".png"))


def _figure(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}" if value >= 1e-4 else f"{value:.6f}"
