"""The evidence on the page of `fit`: slips under their glosses or failed lines, and the map."""

from collections.abc import Iterator

from lexground.formal.interlinear import Record
from lexground.reports.fit import chance, described, meanings
from lexground.reports.pages.evidence import Element, Section, cards, glossed, marked, tiers
from lexground.statistical.glosses.slips import Slip
from lexground.verification.fit import Fit


def evidence(result: Fit) -> Iterator[Section]:
    if result.given == "glosses":
        records = {record.line: record for record in result.corpus.records}
        sure = (_slip(s, records[s.line]) for s in result.slips if s.suspicion == 1)
        yield cards("Tiers that do not line up", sure)
        guessed = (_slip(s, records[s.line]) for s in result.slips if s.suspicion < 1)
        yield cards("Possible slips", guessed, "Each is a guess, with its estimated chance.")
    else:
        yield _misfits(result)
    costs = [[z.sememe, z.cost, "" if result.optimal else z.lower_bound] for z in result.sememes]
    columns = ["sememe", "missing and extra tokens", "no map has fewer than"]
    yield Section("Cost by sememe", columns, costs)
    scenes, tied, meaning = result.given == "scenes", set(result.tied), meanings(result)
    rows = [
        [
            w,
            meaning(w) + ", but another does as well" * (w in tied),
            f"{result.bits[w]:.1f}" if scenes else "",
        ]
        for w in (result.bits if scenes else result.lexicon)
    ]
    title = {"scenes": "Likeliest meanings", "glosses": "Commonest glosses"}.get(
        result.given, "Map"
    )
    yield Section(title, ["morpheme", "meaning", "bits of evidence"], rows)


def _slip(slip: Slip, record: Record) -> Iterator[object]:
    def involved(morpheme: str, gloss: str) -> bool:
        # Where one tier is short, the other's entries stand beside a blank or out of place.
        if morpheme in slip.morphemes:
            return gloss in slip.glosses or not (gloss and slip.glosses)
        return not morpheme and gloss in slip.glosses

    yield described(slip) + f" ({chance(slip)})" * (slip.suspicion < 1)
    yield glossed(tiers(record), involved)


def _misfits(result: Fit) -> Section:
    corpus, rows = result.corpus, []
    for misfit, datum in zip(result.misfits, result.failed, strict=True):
        candidates = range(corpus.offsets[datum], corpus.offsets[datum + 1])
        given = (Element("div", marked(corpus.meanings, row, misfit.missing)) for row in candidates)
        faults = [bag or "" for bag in (misfit.missing, misfit.extra)]
        rows.append([misfit.line, corpus.sentences.spelt(datum), Element("div", *given), *faults])
    side = "scene" if corpus.scene else "meaning"
    columns = ["line", "sentence", side, "the map is missing", "the map has extra"]
    title = "Lines set aside" if result.unit == "lines" else "Lines that the map fails"
    return Section(title, columns, rows, "The most suspicious come first.")
