"""Check a lexground certificate against the data, with Python's standard library alone.

    python checker.py CERTIFICATE FILE [TEST_FILE]

A map μ gives each morpheme a bag of sememes. It *fits* a datum if the bags of the sentence's
morphemes sum to one of its candidate meanings or, for scenes, if each bag is a part of the scene.
In a certificate of version 1, even their sum must be a part of it. The verdict is
derived afresh, in integers: the certificate only suggests which steps to take, and every step that
can be written is sound. Data are numbered from 1. Exit 0 means verified, 1 rejected, 2 unreadable.
FILE is plain TSV or JSON Lines. Any file that lexground might read in another way is refused: use
the .jsonl file that `--certificate` then wrote beside the certificate.
"""

import codecs
import hashlib
import json
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import gcd
from pathlib import Path
from typing import Any, NamedTuple

FORMAT, VERSIONS = "lexground certificate", (1, 2)
MODULUS = 2**61 - 1
GAPS = {
    "inconsistent": "that each conflict is minimal",
    "ambiguous": "the number of maps, and each morpheme's necessary and possible sememes",
    "determined": "the other test sentences, and whether any meaning is correct",
}
# To lexground these may mark quoting, lists, terms, comments, other delimiters or other formats.
LAYOUT = re.compile(r'["(\[{<\\,;#\ufeff\0]|[^\S \t]|\S\||\|\S|^ *(IN:|sep=)')
# And a line of these words may be a header.
HEADINGS = frozenset(
    str.split("""
    actions analyzedword category command commands comment comments distribution form funql
    generalizationtype gloss glosses id index input label languageid lf line logicalform meaning
    meanings morpheme morphemes mr nl note notes objects output phrase primarytext question
    scene semantics sememe sememes sentence sentences source speaker split src target text tgt
    translatedtext translation type utterance word words
    """)
)

Bag = dict[str, int]
Datum = tuple[Bag, list[Bag]]  # a sentence and its candidate meanings
Terms = dict[int, int]  # the coefficient of each variable
Tick = Callable[[], object]  # called at every step, so that a caller can stop a long check


class Rejected(Exception):
    """The certificate does not prove its verdict about these data."""


class OtherData(Rejected):
    """The certificate is not about these data."""


class Unreadable(Exception):
    """The text is not a certificate that this checker knows."""


class Finding(NamedTuple):
    verdict: str
    premises: list[str]
    certified: list[str]
    not_certified: list[str]
    # The verdict leaves out these sememes, and so covers this many sememe tokens of all.
    set_aside: Sequence[str] = ()
    covered: tuple[int, int] = (1, 1)


def require(condition: object, failure: str) -> None:
    if not condition:
        raise Rejected(failure)


# ---- The data ----------------------------------------------------------------------------------


def read(path: str) -> list[Datum]:
    """Read lines `morphemes<TAB>sememes | sememes`, or JSON Lines."""
    content, suffix = Path(path).read_bytes(), Path(path).suffix.lower()
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig")
    lines = re.split(r"\r\n?|\n", text.rstrip("\r\n"))
    if suffix not in (".tsv", ".txt", ".jsonl") or "\ufeff" in text:
        raise ValueError(f"{path} is not a plain .tsv, .txt or .jsonl file")
    numbered = list(enumerate(lines, 1))
    columns = ["sentence", "meaning"] if "\t" in text else ["sentence"]
    if re.fullmatch(r"sentence(\tmeaning)?(\tcategory)?", lines[0]):
        columns, numbered = lines[0].split("\t"), numbered[1:]
    data = []
    for number, line in numbered:
        try:
            row = parse(line) if suffix == ".jsonl" else cells(line, columns, number == 1)
            data.append(datum(row))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"{path}, line {number}, is not plain: {error}") from error
    return data


def cells(line: str, columns: list[str], first: bool) -> dict[str, str]:
    def headings(texts: list[str]) -> list[bool]:
        return [re.sub(r"[ _-]", "", t.casefold()) in HEADINGS for t in texts if t.strip()]

    row = line.split("\t")
    if len(row) != len(columns) or LAYOUT.search(line):
        raise ValueError("it has a stray or missing tab, or a mark that may be layout")
    header = any(headings(row)) or all(headings(line.split())) if first else all(headings(row))
    if header or "".join(line.replace(".0", "").split()).isdecimal():
        raise ValueError("it may be a header, a gap below a title, or a trial")
    return dict(zip(columns, row, strict=True))


def datum(row: dict[str, Any]) -> Datum:
    if row.keys() - {"category", "meanings" if "meanings" in row else "meaning"} != {"sentence"}:
        raise ValueError("its keys are not sentence, meaning or meanings, and category")
    sides = [row["meaning"]] if "meaning" in row else row.get("meanings", [])
    (sentence,) = map(bag, split(row["sentence"]))
    if not sentence or not isinstance(sides, list):
        raise ValueError("its sentence is empty, or its meanings are no list")
    return sentence, [bag(meaning) for side in sides for meaning in split(side)]


def split(side: Any) -> list[Any]:
    """Cut a string at each `|` that stands alone."""
    if not isinstance(side, str):
        return [side]
    if LAYOUT.search(side):
        raise ValueError("a string has a mark that may be layout")
    return " ".join("\n" if token == "|" else token for token in side.split()).split("\n")


def bag(side: Any) -> Bag:
    counts: Counter[str] = Counter()
    for symbol, n in Counter(side.split() if isinstance(side, str) else side.copy()).items():
        if type(n) is not int or n < 0:
            raise ValueError(f"the count of {symbol!r} is not a natural number")
        counts[unicodedata.normalize("NFC", symbol)] += n
    return +counts


def parse(text: str | bytes) -> Any:
    """Read JSON that can mean only one thing: no fractions, and no key twice."""

    def inexact(number: str) -> None:
        raise ValueError(f"{number} is not a whole number")

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("an object has a key twice")
        return dict(pairs)

    try:
        return json.loads(
            text, parse_float=inexact, parse_constant=inexact, object_pairs_hook=members
        )
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def restrict(data: Iterable[Datum], keep: Callable[[str], bool]) -> list[Datum]:
    """Keep only some sememes, and list each datum's distinct candidates in a fixed order."""

    def items(meaning: Bag) -> tuple[tuple[str, int], ...]:
        return tuple(sorted((z, n) for z, n in meaning.items() if keep(z)))

    return [(s, [dict(m) for m in sorted(set(map(items, meanings)))]) for s, meanings in data]


def digest(data: object) -> str:
    """Name the data whatever file they came from. This only catches a mix-up; it proves nothing."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def require_digests(files: list[Any], wanted: Any) -> None:
    if list(map(digest, files)) != wanted:
        raise OtherData("it was made for other data, or the files were read in another way")


def combine(weighted: Iterable[tuple[dict[Any, int], int]]) -> dict[Any, int]:
    """Return the non-zero entries of a sum of sparse vectors, each times its weight."""
    total: dict[Any, int] = {}
    for vector, weight in weighted:
        for key, n in vector.items():
            total[key] = total.get(key, 0) + weight * n
    return {key: n for key, n in total.items() if n}


# ---- What it is for a map to fit ----------------------------------------------------------------


class Model:
    """The data and the premises, on the sememes that `keep` accepts (None: on all)."""

    def __init__(self, data: list[Datum], premises: Any, keep: Callable[[str], bool] | None):
        self.data = restrict(data, keep) if keep else data
        self.morphemes: set[str] = set().union(*(sentence for sentence, _ in data))
        self.scene, self.known = premises["scene"], premises["known"]
        # Whether the morphemes' meanings add up, or may name the same part of a scene.
        self.summed = not self.scene or premises.get("version") == 1
        # A morpheme might mean just a sememe that is left out, and so seem empty.
        self.assume = set(premises["assume"]) - ({"nonempty"} if keep else set())
        silent = {*premises["uncovered"], *premises["ignored"]}
        self.covers: Callable[[str], bool] = lambda z: z not in silent and (not keep or keep(z))
        # Known morphemes outside the data matter only in keeping their sememes to themselves.
        absent = self.known.keys() - self.morphemes if "exclusive" in self.assume else ()
        self.reserved = {
            z for w in absent for z, (n, _) in self.known[w].items() if n > 0 and self.covers(z)
        }

    def allowed(self, w: str, z: str, cap: int) -> tuple[int, int]:
        """Return the counts of z in μ(w), from 0 to `cap`, that known meanings allow."""
        given = w in self.known and self.covers(z)
        least, most = self.known[w].get(z, (0, 0)) if given else (0, cap)
        return max(least, 0), 0 if z in self.reserved else min(most, cap)

    def require_fit(self, mu: dict[str, Bag]) -> None:
        require(mu.keys() == self.morphemes, "a map does not have just the data's morphemes")
        used = [z for meaning in mu.values() for z in meaning]
        holds = {
            "nonempty": all(mu.values()),
            "single": all(sum(meaning.values()) <= 1 for meaning in mu.values()),
            "exclusive": len(used) == len(set(used)),
        }
        require(all(holds[name] for name in self.assume), "a map breaks an assumption")
        for w, meaning in mu.items():
            require(all(n > 0 for n in meaning.values()), f"a count for {w!r} is not positive")
            for z in {*meaning, *self.known.get(w, ())}:
                least, most = self.allowed(w, z, meaning.get(z, 0))
                require(least <= meaning.get(z, 0) <= most, f"{w!r} does not mean what is known")
        for number, (sentence, candidates) in enumerate(self.data, 1):
            meant = combine((mu[w], a) for w, a in sentence.items())
            parts = [meant] if self.summed else [mu[w] for w in sentence]
            within = (
                all(n <= m.get(z, 0) for p in parts for z, n in p.items()) for m in candidates
            )
            fits = any(within) if self.scene else meant in candidates
            require(fits, f"a map does not fit datum {number}")


# ---- Proofs ------------------------------------------------------------------------------------


class Deduction:
    """Linear equations over integer variables, and the bounds that are proved for all solutions.

    Inside a supposition the bounds hold only of the solutions that meet it. A contradiction ends
    the latest supposition and proves its opposite; with none left, there is no solution.
    """

    def __init__(self) -> None:
        self.equations: dict[int, tuple[Terms, int]] = {}
        self.bounds: dict[int, tuple[int, int]] = {}
        self.limits: dict[int, int] = {}  # on each variable's size, whatever is supposed
        self.defined: dict[frozenset[tuple[int, int]], tuple[int, int]] = {}
        self.trail: list[tuple[int, tuple[int, int]]] = []  # earlier bounds, to go back to
        self.suppositions: list[tuple[int, int, int, int]] = []
        self.refuted = False

    def variable(self, low: int, high: int) -> int:
        j = len(self.bounds)
        self.bounds[j], self.limits[j] = (low, high), max(-low, high)
        self.refuted |= low > high
        return j

    def equation(self, terms: Terms, total: int) -> int:
        self.equations[len(self.equations)] = terms, total
        return len(self.equations) - 1

    def take(self, step: list[Any]) -> None:
        match step:
            case ["sum", *weighted]:
                possible = self.tighten(weighted)
            case ["define", *terms]:
                _, e = self.define(combine(({j: 1}, a) for j, a in terms))
                possible = self.tighten([(e, 1)])
            case ["suppose", j, "<=" | ">=" as relation, int(k)]:
                low, high = self.bounds[j]
                case, opposite = (low, k), (k + 1, high)
                if relation == ">=":
                    case, opposite = (k, high), (low, k - 1)
                self.suppositions.append((len(self.trail), j, *opposite))
                possible = self.narrow(j, *case)
            case _:
                raise Rejected("a proof has a step of no known kind")
        while not possible and self.suppositions:
            mark, j, low, high = self.suppositions.pop()
            while len(self.trail) > mark:
                self.bounds.update([self.trail.pop()])
            possible = self.narrow(j, low, high)
        self.refuted |= not possible

    def define(self, terms: Terms) -> tuple[int, int]:
        """Return a variable that equals Σ terms, and the equation that says so."""
        key = frozenset(terms.items())
        if key not in self.defined:
            limit = sum(abs(a) * self.limits[j] for j, a in terms.items())
            t = self.variable(-limit, limit)
            self.defined[key] = t, self.equation({**terms, t: -1}, 0)
        return self.defined[key]

    def tighten(self, weighted: list[Any]) -> bool:
        """Add up equations, and bound each variable by the others. False is a contradiction."""
        terms = combine((self.equations[e][0], weight) for e, weight in weighted)
        total = sum(self.equations[e][1] * weight for e, weight in weighted)
        spans = [(j, a, *self.bounds[j]) for j, a in terms.items()]
        below = total - sum(a * (low if a > 0 else high) for _, a, low, high in spans)
        above = sum(a * (high if a > 0 else low) for _, a, low, high in spans) - total
        # The left side moves in multiples of `stride`, from total - below to total + above.
        stride = gcd(*(a for _, a, low, high in spans if low < high))
        if below < 0 or above < 0 or (stride and below % stride):
            return False
        for j, a, low, high in spans:
            rise, fall = (below // a, above // a) if a > 0 else (above // -a, below // -a)
            if not self.narrow(j, high - fall, low + rise):
                return False
        return True

    def narrow(self, j: int, low: int, high: int) -> bool:
        before = self.bounds[j]
        low, high = max(low, before[0]), min(high, before[1])
        if low <= high and (low, high) != before:
            self.trail.append((j, before))
            self.bounds[j] = low, high
        return low <= high

    def fixed(self, j: int) -> bool:
        return self.bounds[j][0] == self.bounds[j][1]

    def replay(self, proof: list[Any], tick: Tick) -> None:
        for step in proof:
            tick()
            self.take(step)
        require(not self.suppositions, "a proof leaves a supposition open")


class Theory(Deduction):
    """Equations that every fitting map solves. The order of their making numbers them.

    Variable `x[w][z]` counts sememe z in μ(w). A pair that has no variable counts 0.
    """

    def __init__(self, model: Model, tick: Tick) -> None:
        super().__init__()
        caps: dict[str, Bag] = {}  # no morpheme means more than a sentence that it is in
        for sentence, candidates in model.data:
            most = dict(sorted(item for m in candidates for item in m.items()))  # the last wins
            for w, times in sentence.items():
                a = times if model.summed else 1
                caps[w] = {
                    z: min(n, most[z] // a) for z, n in caps.get(w, most).items() if z in most
                }
        self.x: dict[str, dict[str, int]] = {}
        for w in sorted(caps):
            sememes = sorted({*caps[w], *model.known.get(w, ())})
            ranges = {z: model.allowed(w, z, caps[w].get(z, 0)) for z in sememes}
            self.x[w] = {z: self.variable(*ends) for z, ends in ranges.items() if ends != (0, 0)}
        for sentence, candidates in model.data if model.summed else ():
            tick()
            self.state_datum(sentence, candidates, model.scene)
        self.state_assumptions(model.assume)

    def counts(self, sentence: Bag) -> dict[str, Terms]:
        """Return the count of each sememe in a sentence's meaning, as a sum of variables."""
        counts: dict[str, Terms] = defaultdict(dict)
        for w, a in sentence.items():
            for z, j in self.x[w].items():
                counts[z][j] = a
        return counts

    def state_datum(self, sentence: Bag, candidates: list[Bag], scene: bool) -> None:
        """The meaning is a base that all candidates share, plus the rest of the chosen one."""
        chosen = [self.variable(0, 1) for _ in candidates] if len(candidates) > 1 else []
        if chosen:
            self.equation(dict.fromkeys(chosen, 1), 1)
        counts = self.counts(sentence)
        for z in sorted(set(counts).union(*candidates)):
            values = [m.get(z, 0) for m in candidates]
            terms, base = counts[z], min(values)
            terms.update((y, base - n) for y, n in zip(chosen, values, strict=False) if n > base)
            if scene:
                terms[self.variable(0, max(values))] = 1  # the part that goes unmentioned
            self.equation(terms, base)

    def state_assumptions(self, assume: set[str]) -> None:
        holders: dict[str, Terms] = defaultdict(dict)
        for variables in self.x.values():
            if assume & {"nonempty", "single"}:
                most = 1 if "single" in assume else sum(self.limits[j] for j in variables.values())
                size = self.variable(int("nonempty" in assume), most)
                self.equation({**dict.fromkeys(variables.values(), 1), size: -1}, 0)
            for z, j in variables.items() if "exclusive" in assume else ():
                # Unless `holds` is 1, the count is 0.
                holds, spare = self.variable(0, 1), self.variable(0, self.limits[j])
                self.equation({j: 1, spare: 1, holds: -self.limits[j]}, 0)
                holders[z][holds] = 1
        for terms in holders.values():
            self.equation({**terms, self.variable(0, 1): -1}, 0)


# ---- Verdicts on a corpus ----------------------------------------------------------------------


def conflict_model(data: list[Datum], premises: Any, conflict: Any) -> Model:
    """If some data fit no map on some sememes (None: on all), then the corpus fits none."""
    require(all(1 <= n <= len(data) for n in conflict["data"]), "a conflict names no datum")
    keep = None if conflict["sememes"] is None else set(conflict["sememes"]).__contains__
    return Model([data[n - 1] for n in conflict["data"]], premises, keep)


def rest_model(data: list[Datum], premises: Any, conflicts: list[Any]) -> Model:
    """Return the model on the sememes that no conflict names."""
    aside = {z for conflict in conflicts for z in conflict["sememes"]}
    return Model(data, premises, (lambda z: z not in aside) if conflicts else None)


def check_corpus(certificate: Any, data: list[Datum], test: list[Bag], tick: Tick) -> Finding:
    premises, conflicts = certificate["premises"], certificate["conflicts"]
    require_premises(premises, data, [conflict["sememes"] for conflict in conflicts])
    proved = {}
    for conflict in conflicts:
        theory = Theory(conflict_model(data, premises, conflict), tick)
        theory.replay(conflict["proof"], tick)
        require(theory.refuted, "a conflict's proof reaches no contradiction")
    if conflicts:
        named = (names(c["sememes"] or [], "+") or "all the sememes" for c in conflicts)
        proved["inconsistent"] = f"no map fits on {', nor on '.join(named)}"
    if certificate["maps"]:
        verdict, words = check_maps(certificate, rest_model(data, premises, conflicts), test, tick)
        proved[verdict] = f"without the sememes that no map fits, {words}" if conflicts else words
    require(proved, "it holds no evidence")
    gaps = [GAPS[v] for v in proved if v in GAPS]
    gaps += [] if certificate["maps"] else ["anything about other sememes"]
    verdict = "determined" if "determined" in proved else next(iter(proved))
    return Finding(verdict, [], list(proved.values()), gaps)


def require_premises(premises: Any, data: list[Datum], aside: list[Any]) -> None:
    """Reject what `solve` would refuse, and conflicts on sememes that there are not."""
    assume, known = premises["assume"], premises["known"]
    lists = [assume, premises["ignored"], premises["uncovered"], *filter(None, aside)]
    require(all(type(x) is list for x in lists) and [] not in aside, "a list of names is malformed")
    require({*assume} <= {"nonempty", "single", "exclusive"}, "it makes an unknown assumption")
    ranges = [ends for entry in known.values() for ends in entry.values()]
    require(all(0 <= least <= most for least, most in ranges), "a known entry allows no meaning")
    require(all(candidates for _, candidates in data), "the file has a sentence with no meaning")
    certain = all(len(candidates) == 1 for _, candidates in data)
    require(certain or not premises["scene"], "candidate meanings cannot be scenes as well")
    sememes = sememes_of(data).union(*known.values()).difference(premises["ignored"])
    for z in (z for conflict in aside for z in conflict or ()):
        require(z in sememes, f"the data have no sememe {names([z])}")
    # Otherwise each sememe stands alone, and an innocent one could hide in another's conflict.
    tied = not certain or {"single", "nonempty"} & {*assume}
    alone = all(conflict is not None and len(set(conflict)) == 1 for conflict in aside)
    require(tied or alone, "a conflict names several sememes, though nothing ties them together")
    if "nonempty" in assume:
        whole = sememes and not premises["ignored"] and not any(aside)
        require(whole, "nonempty cannot be assumed with sememes left out, or with none")


def sememes_of(data: list[Datum]) -> set[str]:
    return {z for _, candidates in data for meaning in candidates for z in meaning}


def check_maps(certificate: Any, model: Model, test: list[Bag], tick: Tick) -> tuple[str, str]:
    """Return a verdict on a model that some maps fit, and the same in words."""
    first, *others = certificate["maps"]
    for mu in (first, *others):
        model.require_fit(mu)
    if any(mu != first for mu in others):
        return "ambiguous", "at least two different maps fit"
    theory = Theory(model, tick)
    theory.replay(certificate["proof"], tick)
    if certificate["items"]:
        count = check_items(theory, first, test, certificate["items"])
        return "determined", f"a map fits, and all agree on {count} of {len(test)} test sentences"
    counts = (j for variables in theory.x.values() for j in variables.values())
    require(all(map(theory.fixed, counts)), "the proof leaves room for another map")
    return "unique", "exactly one map fits, the one in the certificate"


def check_items(theory: Theory, mu: dict[str, Bag], test: list[Bag], items: list[Any]) -> int:
    """A count that the proof has fixed is the same under every map as under μ."""
    for number, meaning in items:
        require(1 <= number <= len(test), "an item names no test sentence")
        sentence = test[number - 1]
        require(
            combine((mu[w], a) for w, a in sentence.items()) == meaning,
            f"test sentence {number} can mean something else",
        )
        for terms in theory.counts(sentence).values():
            settled = all(map(theory.fixed, terms)) or theory.fixed(theory.define(terms)[0])
            require(settled, f"test sentence {number} is not shown to be determined")
    return len({number for number, _ in items})


def with_coverage(
    finding: Finding, conflicts: Any, ignored: set[str], data: list[Datum]
) -> Finding:
    """Add the sememes that are in conflict or ignored, and how many tokens the others have."""
    tokens = combine((meaning, 1) for _, candidates in data for meaning in candidates)
    aside = (ignored & tokens.keys()).union(*(c["sememes"] or tokens for c in conflicts))
    total = sum(tokens.values()) or 1
    lost = sum(tokens.get(z, 0) for z in aside)
    return finding._replace(set_aside=sorted(aside), covered=(total - lost, total))


def describe(premises: dict[str, Any], data: list[Datum]) -> list[str]:
    """Say all that the verdict takes for granted. A referee should agree with each line."""
    ignored, present = set(premises["ignored"]), sememes_of(data)
    lists = {
        "these sememes of the data are ignored": ignored & present,
        "these are ignored too, but do not occur": ignored - present,
        "these are assumed": premises["assume"],
        "what is known says nothing of": premises["uncovered"] if premises["known"] else [],
    }
    scenes = "each morpheme means some part of its scene"
    if premises["version"] == 1:
        scenes = "each meaning is some part of its scene, and no object is named twice"
    lines = [scenes] if premises["scene"] else []
    lines += [f"{words}: {names(sorted(listed))}" for words, listed in lists.items() if listed]
    heard = set().union(*(sentence for sentence, _ in data))
    for w, entry in premises["known"].items():
        # Another morpheme bears on the data only by keeping its sememes to itself.
        if w in heard or "exclusive" in premises["assume"]:
            counts = {z: str(a) if a == b else f"{a} to {b}" for z, (a, b) in entry.items()}
            meaning = ", ".join(f"{n} of {names([z])}" for z, n in counts.items())
            lines.append(f"{names([w])} is known to mean {meaning or 'nothing'}")
    return lines


def names(symbols: Iterable[str], between: str = ", ") -> str:
    """List symbols, with quotes around any that could pass for several, or for other words."""
    return between.join(z if re.fullmatch(r"[\w.*-]+", z) else json.dumps(z) for z in symbols)


# ---- Verdicts on a sentence set ----------------------------------------------------------------


def check_sentences(certificate: Any, sentences: list[Bag], tick: Tick) -> Finding:
    """The set identifies every map iff its matrix A of counts has full column rank (Corollary 1).

    Pivots bound the rank from below, and independent vectors v with A v = 0 from above.
    """
    morphemes, kernel = set().union(*sentences), certificate["kernel"]
    least = count_pivots(sentences, certificate["pivots"], tick)
    entries: dict[str, dict[int, int]] = {w: {} for w in morphemes}
    for i, vector in enumerate(kernel):
        for w, n in vector.items():
            entries[w].update({i: n} if n else {})
    alone = {i for holders in entries.values() if len(holders) == 1 for i in holders}
    require(len(alone) == len(kernel), "a kernel vector has no morpheme to itself")
    for number, sentence in enumerate(sentences, 1):
        tick()
        changed = combine((entries[w], a) for w, a in sentence.items())
        require(not changed, f"a kernel vector changes the meaning of sentence {number}")
    exact = least + len(kernel) == len(morphemes)
    require(exact or kernel, "the pivots do not show full rank")
    certified = ["two different maps give every sentence the same meaning"] if kernel else []
    open_ = ["anything about meanings"]
    if exact:
        undetermined = sum(map(bool, entries.values()))
        certified.append(
            f"the rank is {least} of {len(morphemes)}, with {undetermined} undetermined"
        )
    else:
        open_.append("the rank, and which morphemes are undetermined")
    if kernel:
        open_.append("the groups of confounded morphemes, and the sentences to add")
    return Finding("not identifiable" if kernel else "identifiable", [], certified, open_)


def count_pivots(sentences: Sequence[Bag], pivots: list[Any], tick: Tick) -> int:
    """Eliminate in the given order. A minor that is not 0 modulo a number is not 0."""
    place = {w: i for i, (_, w) in enumerate(pivots)}
    solved: dict[int, dict[int, int]] = {}  # each pivot in terms of later ones
    for i, (number, _) in enumerate(pivots):
        tick()
        require(1 <= number <= len(sentences), "a pivot names no sentence")
        row = {place[w]: a for w, a in sentences[number - 1].items() if w in place}
        while (first := min(row, default=i)) < i:
            a = row.pop(first) % MODULUS
            for j, b in solved[first].items():
                row[j] = row.get(j, 0) + a * b
        pivot = row.pop(i, 0) % MODULUS
        require(pivot, f"sentence {number} is not shown to raise the rank")
        scale = pow(-pivot, -1, MODULUS)
        solved[i] = {j: b for j, a in row.items() if (b := a * scale % MODULUS)}
    return len(solved)


# ---- The whole ---------------------------------------------------------------------------------


def load(text: str | bytes) -> dict[str, Any]:
    try:
        certificate = parse(text)
    except ValueError as error:
        raise Unreadable(f"this is not a certificate ({error})") from error
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise Unreadable("this is not a certificate")
    if (version := certificate.get("version")) not in VERSIONS:
        raise Unreadable(f"its version is {version!r}, and this reads up to {VERSIONS[-1]}")
    return certificate


def check(
    certificate: dict[str, Any], files: list[list[Datum]], tick: Tick = lambda: None
) -> Finding:
    """Return what a certificate from `load` proves about the data, or raise `Rejected`."""
    try:
        wanted = certificate["digests"]
        require(len(files) == len(wanted), f"it is about {len(wanted)} file(s), not {len(files)}")
        sets = [[sentence for sentence, _ in data] for data in files]
        if "kernel" in certificate:
            require_digests([sets[0]], wanted)
            finding = check_sentences(certificate, sets[0], tick)
        else:
            premises = {**certificate["premises"], "version": certificate["version"]}
            certificate, ignored = {**certificate, "premises": premises}, set(premises["ignored"])
            data = restrict(files[0], lambda z: z not in ignored)
            require_digests([data, *sets[1:]], wanted)
            finding = check_corpus(certificate, data, sets[1] if sets[1:] else [], tick)
            finding.premises.extend(describe(premises, files[0]))
            finding = with_coverage(finding, certificate["conflicts"], ignored, files[0])
        require(finding.verdict == certificate["verdict"], f"its evidence says {finding.verdict}")
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"it is malformed ({type(error).__name__}: {error})") from error
    return finding


def main(arguments: list[str]) -> int:
    if len(arguments) not in (2, 3):
        print(__doc__, file=sys.stderr)
        return 2
    try:
        finding = check(load(Path(arguments[0]).read_bytes()), list(map(read, arguments[1:])))
    except Rejected as error:
        print(f"Rejected: {ascii(str(error))[1:-1]}")
        return 1
    except (Unreadable, OSError, ValueError) as error:
        print(f"Cannot read the certificate or the data: {str(error)!a}", file=sys.stderr)
        return 2
    print(json.dumps(finding._asdict(), indent=2))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
