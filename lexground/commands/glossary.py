"""The terms that several commands use. A page explains those that occur on it."""

GLOSSARY = {
    "morpheme": "A word, or a part of one, as the file was split up.",
    "sememe": "One symbol of meaning, such as DOG.",
    "meaning": "A bag of sememes, written in braces. Order does not count, but copies do: "
    "{DOG, DOG} has two, {DOG×9} has nine, and {} is the empty meaning.",
    "map": "One meaning for each morpheme. A map fits a line if the meanings of the line's "
    "morphemes add up to the line's own.",
    "sememe token": "One occurrence of a sememe in the file's meanings.",
    "datum": "One sentence with its meaning, scene or candidates: usually a line of the file.",
    "sememes covered": "Those that the answer speaks of. The others are ignored or in conflict.",
    "in conflict": "Said of a sememe for which no map fits all the lines.",
    "set aside": "Said of a sememe that the answer leaves out, being ignored or in conflict.",
    "undecided": "The search stopped early, so nothing is claimed either way.",
    "scene": "What was in view. The sentence means some part of it.",
    "candidate": "One of several meanings, of which the sentence has one.",
    "rank": "How many of the sentences are independent, as counts of morphemes. The sentences "
    "identify every map just when it equals the number of morphemes.",
    "identifiable": "Said of sentences that no two different maps give the same meanings.",
    "one-to-one": "The assumption that each morpheme means one sememe, and no two the same.",
    "nonempty": "The assumption that every morpheme means something.",
    "exclusive": "The assumption that no two morphemes share a sememe.",
    "tier": "One line of a glossed sentence: its morphemes, or their glosses.",
    "oracle": "The exact solver, which finds every map that fits.",
    "Algorithm 1": "The simpler of the two learners of Kobele et al. 2003.",
    "held out": "Kept from training or fitting, and used only for scoring.",
}

# The notation of what is only partly known.
PARTIAL = {
    "{DOG} + ?": "DOG, and perhaps sememes that are set aside. A ? alone means that only those "
    "are possible.",
}
