"""Which phrase owns each marker, by minimum description length.

A marker between two heads may stand at any site on the path from one to the other. Each word gets
one of a few habits that choose among these: the habit that makes the markers of the whole corpus
shortest to describe. So a case particle goes to the slot whose role it tells, an article to the
word that cannot do without it, and a full stop to the sentence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from math import log2
from operator import add, sub

from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.frames import Framed, Site
from lexground.statistical.grammar.rules import Kind, Rule, RulePart

Words = tuple[str, ...]
# Some markers in a row, and the sites that they may stand at, by number.
_NumberedRun = tuple[Words, tuple[int, ...]]

# The bits that it takes to list one marker at one site.
_LISTING = 16
# Words choose in turn. The second time, each can allow for those that chose after it.
_TURNS = 2
_ESTIMATES = 5
# Added to a context's occurrences, so that a rare one does not seem sure by chance.
_DOUBT = 3


class _Habit(Enum):
    """Where a word goes. Of two habits that are equally good, the earlier is taken."""

    COMMON_ANCESTOR = auto()
    SUREST_SITE = auto()  # the site that is most regularly near this word
    NEXT_HEAD = auto()
    PREVIOUS_HEAD = auto()


class Owners:
    """The habit of each marker, as chosen for these sentences and their frequencies."""

    def __init__(self, sentences: Mapping[Framed, int], deadline: Deadline) -> None:
        self._numbers: dict[Site, int] = {}
        # For each site: whether it joins two parts or ends a sentence, and its three contexts.
        self._joins: list[bool] = []
        self._contexts: list[tuple[object, object, object]] = []
        self._habits: dict[str, _Habit | None] = {}
        self._shared: dict[tuple[Words, tuple[Site, ...]], list[tuple[int, Words]]] = {}
        distinct: Counter[tuple[Words, tuple[Site, ...]]] = Counter()
        for phrases, frequency in deadline.checking(sentences.items()):
            for markers, sites, _ in phrases.runs:
                distinct[markers, sites] += frequency
        runs = {(markers, self._numbered(sites)): n for (markers, sites), n in distinct.items()}
        # For each context: its occurrences, how many may hold each word, and what they do hold.
        self._total: Counter[object] = Counter()
        self._likely: dict[str, dict[object, float]] = defaultdict(dict)
        self._spoken: dict[object, Counter[Words]] = defaultdict(Counter)
        runs_of: dict[str, dict[_NumberedRun, int]] = defaultdict(dict)
        for run, frequency in deadline.checking(runs.items()):
            for site in run[1]:
                for context in self._contexts[site]:
                    self._total[context] += frequency
            for word in run[0]:
                runs_of[word][run] = frequency
        words = sorted(runs_of, key=lambda word: -sum(runs_of[word].values()))
        for word in words * _ESTIMATES:
            self._estimate(word, runs_of[word], deadline)
        for word in words * _TURNS:
            self._choose(word, runs_of[word], deadline)

    def rules(self, phrases: Framed) -> list[Rule]:
        """Return each phrase's frame with its markers put in."""
        rules = [frame.rule for frame in phrases.frames]
        for markers, sites, owners in reversed(phrases.runs):
            if not markers:
                continue
            if (shared := self._shared.get((markers, sites))) is None:
                for word in markers:
                    self._habits.setdefault(word, _Habit.COMMON_ANCESTOR)
                shared = self._shared[markers, sites] = self._share(
                    (markers, self._numbered(sites))
                )
            for place, words in reversed(shared):
                (parts, definite, silent), at = rules[owners[place]], sites[place].at
                added = [RulePart(Kind.MARKER, word) for word in words]
                rules[owners[place]] = Rule((*parts[:at], *added, *parts[at:]), definite, silent)
        return rules

    def _numbered(self, sites: Iterable[Site]) -> tuple[int, ...]:
        """Number sites. A site's contexts are itself, what precedes it, and what follows it."""
        numbers = []
        for site in sites:
            if (number := self._numbers.setdefault(site, len(self._joins))) == len(self._joins):
                rule = site.frame.rule
                parts = [None, *(p for p in rule.parts if p.kind is not Kind.CONSTANT), None]
                beside = parts[site.at : site.at + 2]
                self._joins.append(None not in beside or rule.is_sentence)
                before, after = (
                    (side, number if part is None else part.name or (rule.definite, site.bare))
                    for side, part in enumerate(beside)
                )
                self._contexts.append((number, before, after))
            numbers.append(number)
        return tuple(numbers)

    def _estimate(self, word: str, runs: Mapping[_NumberedRun, int], deadline: Deadline) -> None:
        """Share each use of a word among its possible sites: one round of EM."""
        likely: dict[object, float] = defaultdict(float)
        for (markers, sites), frequency in deadline.checking(runs.items()):
            chances = self._chances(word, sites) if self._likely[word] else [1.0] * len(sites)
            scale = markers.count(word) / sum(chances)
            for site, chance in zip(sites, chances, strict=True):
                for context in self._contexts[site]:
                    likely[context] += frequency * min(1.0, chance * scale)
        self._likely[word] = likely

    def _chances(self, word: str, sites: tuple[int, ...]) -> list[float]:
        """Return how regularly each site holds a word, by its surest context."""
        likely, total = self._likely[word], self._total
        return [
            max(likely.get(context, 0.0) / (total[context] + _DOUBT) for context in contexts)
            for contexts in map(self._contexts.__getitem__, sites)
        ]

    def _choose(self, word: str, runs: Mapping[_NumberedRun, int], deadline: Deadline) -> None:
        """Give a word the habit that adds least to the description, by any one kind of context."""
        spoken = self._spoken
        for context, strings in self._strings(runs, deadline).items():
            spoken[context] -= strings
        sites = sorted({site for _, sites in runs for site in sites})
        kinds = [
            dict.fromkeys(kind) for kind in zip(*(self._contexts[s] for s in sites), strict=True)
        ]
        options = {}
        for habit in (None, *_Habit):
            self._habits[word] = habit
            added = self._strings(runs, deadline)
            bits = [sum(self._bits(c, spoken[c] + added[c]) for c in kind) for kind in kinds]
            options[habit] = bits, added
        without = options.pop(None)[0]
        best = min(options, key=lambda habit: round(min(map(sub, options[habit][0], without)), 6))
        self._habits[word] = best
        for context, strings in options[best][1].items():
            spoken[context] += strings

    def _strings(
        self, runs: Mapping[_NumberedRun, int], deadline: Deadline
    ) -> dict[object, Counter[Words]]:
        strings: dict[object, Counter[Words]] = defaultdict(Counter)
        for run, frequency in deadline.checking(runs.items()):
            for place, words in self._share(run):
                for context in self._contexts[run[1][place]]:
                    strings[context][words] += frequency
        return strings

    def _bits(self, context: object, strings: Counter[Words]) -> float:
        """Return the bits that list a context's strings, and say which it has each time."""
        total = self._total[context]
        counts = [*strings.values(), total - strings.total()]
        return _LISTING * sum(map(len, strings)) + sum(n * log2(total / n) for n in counts if n)

    def _share(self, run: _NumberedRun) -> list[tuple[int, Words]]:
        """Return the places that get markers, as near each word's habit as order allows."""
        words, sites = [word for word in run[0] if self._habits.get(word)], run[1]
        # The best score and places of the words so far, by the place of the last one.
        best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())] * len(sites)
        for number, word in enumerate(words):
            # A word that is said twice in a row belongs to two sites.
            penalty = number > 0 and words[number - 1] == word
            earlier, extended = (-1.0 - len(words), best[0][1]), []
            for place, liking in enumerate(self._likings(word, sites)):
                score, places = max(earlier, (best[place][0] - penalty, best[place][1]))
                extended.append((score + liking, (*places, place)))
                earlier = max(earlier, best[place])
            best = extended
        shared = defaultdict(list)
        for place, word in zip(max(best)[1], words, strict=True):
            shared[place].append(word)
        return [(place, tuple(own)) for place, own in shared.items()]

    def _likings(self, word: str, sites: tuple[int, ...]) -> list[float]:
        """Return how well each site suits a word, from 0 to 1. The common ancestor breaks ties."""
        habit = self._habits[word]
        likings = [self._joins[site] * 1e-6 for site in sites]
        if habit is _Habit.COMMON_ANCESTOR:
            return [float(self._joins[site]) for site in sites]
        if habit is _Habit.SUREST_SITE:
            return list(map(add, likings, self._chances(word, sites)))
        likings[-1 if habit is _Habit.NEXT_HEAD else 0] += 1
        return likings
