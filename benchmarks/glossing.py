"""How often `predict --fit` glosses a morpheme rightly: `python -m benchmarks.glossing`."""

import time

import lexground
from benchmarks.job import SHARED
from benchmarks.peers import perceptron
from benchmarks.slips import LANGUAGES, language


def held_back(name):
    return lexground.read(SHARED / f"glossed/{LANGUAGES[name]}-test-track2-uncovered")


def share(score):
    return score.right / score.tokens


def calibration(result):
    """Return the mean confidence of the guesses that can be checked, and the share right."""
    checked = [
        (confidence, guess == written)
        for item, record in zip(result.items, result.test.records, strict=True)
        if record.unit == "morpheme" and record.glossed
        for guess, confidence, written in zip(
            item.glosses, item.confidences, record.meaning, strict=True
        )
        if guess
    ]
    return tuple(sum(column) / len(checked) for column in zip(*checked, strict=True))


def main():
    for name in LANGUAGES:
        train, test = language(name), held_back(name)
        start = time.process_time()
        result = lexground.predict(train, test, fit=True)
        middle = time.process_time()
        peer = perceptron.accuracy(train.records, test.records)
        seconds = middle - start, time.process_time() - middle
        confidence, precision = calibration(result)
        print(
            f"{name:8} test {share(result.gloss_score):.1%} ({seconds[0]:.1f} s), "
            f"held out in training {share(result.held_out):.1%}, "
            f"perceptron {peer:.1%} ({seconds[1]:.1f} s); "
            f"mean confidence {confidence:.1%} for guesses that are {precision:.1%} right",
            flush=True,
        )


if __name__ == "__main__":
    main()
