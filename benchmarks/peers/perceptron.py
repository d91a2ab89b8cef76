"""An averaged perceptron for each ambiguous morpheme: the short script that glossing must beat."""

from collections import Counter, defaultdict
from random import Random


def examples(records):
    """Yield each glossed morpheme with its features and its gloss."""
    for record in records:
        if record.unit != "morpheme":
            continue
        words, flat, at = [(), *record.morphemes, ()], ["", *record.sentence, ""], 0
        for w, (word, glosses) in enumerate(zip(record.morphemes, record.glosses, strict=True), 1):
            for place, (form, gloss) in enumerate(zip(word, glosses, strict=True)):
                at += 1
                around = flat[at - 1], flat[at + 1], words[w - 1], words[w + 1]
                if gloss:
                    features = None, word, place, len(word) - place, *around
                    yield form, list(enumerate(features)), gloss


def accuracy(train, test, epochs=10):
    data, senses = list(examples(train)), defaultdict(Counter)
    for form, _, gloss in data:
        senses[form][gloss] += 1
    data = [example for example in data if len(senses[example[0]]) > 1]
    weights, weighted, rng, step = Counter(), Counter(), Random(0), 1

    def best(form, features):
        def score(gloss):
            return sum(weights.get((form, gloss, f), 0) for f in features), senses[form][gloss]

        return max(senses[form], key=score, default=None)

    for _ in range(epochs):
        for form, features, gloss in rng.sample(data, len(data)):
            step += 1
            if (guess := best(form, features)) != gloss:
                for feature in features:
                    for label, change in (gloss, 1), (guess, -1):
                        weights[form, label, feature] += change
                        weighted[form, label, feature] += change * step
    for key, total in weighted.items():
        weights[key] -= total / step
    right = [best(form, features) == gloss for form, features, gloss in examples(test)]
    return sum(right) / len(right)
