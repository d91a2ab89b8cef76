"""Whether a learner is exact on every text, by a plain search of its states beside their maps."""

import pickle
from functools import cache
from itertools import product

from lexground import MeaningMap, Multiset


def exact(learner, data):
    """Return the verdict, and how many pairs of a state and a set of maps there are."""

    @cache
    def extensions(mu, datum):
        new, most = [w for w in datum.bag if w not in mu], datum.meaning
        counts = product(*(range(n + 1) for n in most.values()))
        parts = [Multiset(dict(zip(most, part, strict=True))) for part in counts]
        rows = product(parts, repeat=len(new))
        maps = (mu.amended(dict(zip(new, row, strict=True))) for row in rows)
        return frozenset(filter(datum.fits, maps))

    start = frozenset([MeaningMap({})])
    queue, seen = [(pickle.dumps(learner), start)], {(learner.state(), start)}
    for saved, maps in queue:
        for datum in data:
            learner = pickle.loads(saved)
            learner.observe(datum)
            fitting = frozenset().union(*[extensions(mu, datum) for mu in maps])
            if (pair := (learner.state(), fitting)) not in seen:
                seen.add(pair)
                queue.append((pickle.dumps(learner), fitting))
                if set(learner.belief()) != fitting:
                    return False, len(seen)
    return True, len(seen)
