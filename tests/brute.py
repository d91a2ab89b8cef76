"""Independent answers by brute force, and the small random corpora to ask them of."""

from itertools import product

from lexground import Corpus, MeaningMap, Multiset


def all_maps(corpus):
    """Return the set of maps that fit, by trying every meaning for every morpheme."""
    data = list(corpus)
    found = [{}]
    for w in corpus.morphemes:
        mine = [datum for datum in data if w in datum.sentence]
        most = [min(max(m[z] for m in d.meanings) for d in mine) for z in corpus.sememes]
        meanings = [
            Multiset(dict(zip(corpus.sememes, counts, strict=True)))
            for counts in product(*(range(n + 1) for n in most))
        ]
        found = [{**mu, w: meaning} for mu in found for meaning in meanings]
        complete = [d for d in mine if found and set(d.sentence) <= set(found[0])]
        found = [mu for mu in found if all(_fits(mu, d) for d in complete)]
    empty = [datum for datum in data if not datum.sentence]
    return {MeaningMap(mu) for mu in found if all(d.allows(Multiset()) for d in empty)}


def _fits(mu, datum):
    if datum.scene:
        return any(all(mu[w] <= scene for w in datum.sentence) for scene in datum.meanings)
    return Multiset([z for w in datum.sentence for z in mu[w].elements()]) in datum.meanings


def obeys(mu, assume):
    """Say whether a map meets the named assumptions."""
    used = [z for meaning in mu.values() for z in meaning]
    return (
        ("nonempty" not in assume or all(mu.values()))
        and ("single" not in assume or all(meaning.size <= 1 for meaning in mu.values()))
        and ("exclusive" not in assume or len(used) == len(set(used)))
    )


def random_corpus(rng, *, morphemes=4, sememes=2, data=4, candidates=1, noise=0.15, scene=False):
    """Return a small corpus with repeats, empty meanings and, at the rate `noise`, wrong data."""
    words = [f"w{i}" for i in range(rng.randint(1, morphemes))]
    atoms = [f"s{i}" for i in range(rng.randint(1, sememes))]
    mu = {w: rng.choices(atoms, k=rng.choice([0, 1, 1, 2])) for w in words}

    def datum():
        sentence = rng.choices(words, k=rng.randint(1, 3))
        meanings = [
            rng.choices(atoms, k=rng.randint(0, 3)) for _ in range(rng.randint(1, candidates))
        ]
        if rng.random() >= noise:
            meanings[rng.randrange(len(meanings))] = [z for w in sentence for z in mu[w]]
        return sentence, meanings

    return Corpus.from_candidates([datum() for _ in range(rng.randint(1, data))], scene=scene)
