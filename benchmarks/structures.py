"""Sentences of the structures that SLOG holds out, in its training vocabulary and both notations.

They are made here, from the descriptions of its categories, and are not its generalisation set.
"""

import re
from dataclasses import dataclass, field
from random import Random

_NP = r"(?:(?:[Tt]he|[Aa]) \w+|[A-Z]\w+)"
# For each kind of verb: a training sentence that shows it, and the first role of its form.
_VERBS = {
    "unergative": (rf"{_NP} (\w+) \.", "agent"),
    "unaccusative": (rf"{_NP} (\w+) \.", "theme"),
    "transitive": (rf"{_NP} (\w+) {_NP} \.", "agent"),
    "passive": (rf"{_NP} was (\w+) by {_NP} \.", "theme"),
    "double": (rf"{_NP} (\w+) {_NP} {_NP} \.", "agent"),
    "dative": (rf"{_NP} (\w+) {_NP} to {_NP} \.", "agent"),
    "passive dative": (rf"{_NP} was (\w+) to {_NP} \.", "theme"),
    "passive double": (rf"{_NP} was (\w+) (?:a|the) \w+ \.", "recipient"),
    "clausal": (rf"{_NP} (\w+) that {_NP} \w+ \.", "agent"),
    "control": (rf"{_NP} (\w+) to \w+ \.", "agent"),
}
_ORDERS = {
    "unergative": "agent V",
    "unaccusative": "theme V",
    "transitive": "agent V theme",
    "passive": "theme was V by agent",
    "double": "agent V recipient theme",
    "dative": "agent V theme to recipient",
    "passive dative": "theme was V to recipient",
    "passive double": "recipient was V theme",
    "clausal": "agent V that ccomp",
    "control": "agent V to xcomp",
}
_ROLES = ("agent", "theme", "recipient", "ccomp", "xcomp")


@dataclass(eq=False)
class Node:
    """`spoken` holds words, nodes, and this node itself where its own word stands."""

    word: str
    label: str
    definite: bool = False
    named: bool = False
    spoken: list = field(default_factory=list)
    arguments: list = field(default_factory=list)

    def tokens(self):
        for part in self.spoken:
            if isinstance(part, str) or part is self:
                yield part
            else:
                yield from part.tokens()

    def bracketed(self, above=()):
        head = f"* {self.label}" if self.definite else self.label
        if self in above or not self.arguments:
            return head
        inner = (f"{role} = {node.bracketed((*above, self))}" for role, node in self.arguments)
        return f"{head} ( {' , '.join(inner)} )"


def original(tokens):
    """Return the form with variables, in which x _ i is token i."""
    nodes = [token for token in tokens if isinstance(token, Node)]
    name = {node: node.label if node.named else f"x _ {tokens.index(node)}" for node in nodes}
    conjuncts = []
    for node in nodes:
        if not node.named and not node.definite and node.spoken[0] == "a":
            conjuncts.append(f"{node.label} ( {name[node]} )")
        conjuncts += [f"{node.label} . {r} ( {name[node]} , {name[n]} )" for r, n in node.arguments]
    definite = [f"* {node.label} ( {name[node]} )" for node in nodes if node.definite]
    return " ; ".join([*definite, " AND ".join(conjuncts)])


class Structures:
    def __init__(self, training_lines, seed=0):
        self.rng = Random(seed)
        rows = [line.split("\t")[:2] for line in training_lines]
        self.words = {word for sentence, _ in rows for word in sentence.split()}
        self.verbs = {}
        for kind, (pattern, role) in _VERBS.items():
            matches = ((re.fullmatch(pattern, s), form.split()) for s, form in rows)
            self.verbs[kind] = sorted({(m[1], f[0]) for m, f in matches if m and f[2:3] == [role]})
        forms = " ".join(form for _, form in rows)

        def fillers(role):
            return sorted(set(re.findall(rf"{role} = (?:\* )?(\w+)", forms)))

        self.people, self.places = fillers("recipient"), fillers(r"nmod \. \w+")
        self.things = sorted(set(fillers("theme")) - set(fillers("agent")))

    def noun(self, role="agent", modifier=None):
        """`modifier` gets the noun, and returns a marker, a role and a phrase."""
        pool = {"theme": self.things, "place": self.places}.get(role, self.people)
        word = self.rng.choice([w for w in pool if w.islower()] if modifier else pool)
        named = not word.islower()
        while named and word in self.names:
            word = self.rng.choice([w for w in pool if not w.islower()])
        self.names.add(word)
        node = Node(word, word, not named and self.rng.random() < 0.5, named)
        node.spoken = [node] if named else ["the" if node.definite else "a", node]
        if modifier:
            marker, role, phrase = modifier(node)
            node.spoken += [marker, phrase]
            node.arguments.append((role, phrase))
        return node

    def pp(self, depth=1):
        def modifier(_):
            word = self.rng.choice(["in", "on", "beside"])
            return word, f"nmod . {word}", self.noun("place", depth > 1 and self.pp(depth - 1))

        return modifier

    def relative(self, kinds, role, **given):
        return lambda noun: ("that", "nmod", self.clause(kinds, gap=(role, noun), **given))

    def any_relative(self):
        return self.rng.choice(
            [
                self.relative("transitive|double|dative|passive", "theme"),
                self.relative("transitive|unergative|double|dative|control", "agent"),
                self.relative("passive double", "recipient"),
            ]
        )

    def centre(self, depth):
        inner = depth > 1 and self.centre(depth - 1)
        return self.relative("transitive", "theme", agent=self.noun("agent", inner))

    def clause(self, kinds, gap=(None, None), bare=False, **given):
        kind = self.rng.choice(kinds.split("|"))
        word, label = self.rng.choice(
            [v for v in self.verbs[kind] if not bare or v[1] in self.words]
        )
        node = Node(label if bare else word, label)
        for part in _ORDERS[kind].split():
            if part not in _ROLES:
                node.spoken.append(node if part == "V" else part)
                continue
            if part == gap[0]:
                phrase = gap[1]
            elif part == "xcomp":
                phrase = self.clause("unergative", ("agent", node.arguments[0][1]), bare=True)
            elif part == "ccomp":
                phrase = given.get(part) or self.clause("transitive|passive|dative|unergative")
            else:
                phrase = given.get(part) or self.noun(part)
            if part != gap[0]:
                node.spoken.append(phrase)
            node.arguments.append((part, phrase))
        return node

    def embedded(self, depth, innermost, bare=False):
        inner = self.embedded(depth - 1, innermost) if depth > 1 else innermost
        return self.clause("clausal", bare=bare, ccomp=inner)

    def kinds(self):
        """Return for each category a function from a question word to the phrases of a sentence."""
        noun, clause, choice = self.noun, self.clause, self.rng.choice
        active = "transitive|unergative|double|dative|control|clausal"

        def on_object(modifier):
            return [clause("transitive|double|dative", theme=noun("theme", modifier))]

        def on_subject(modifier):
            if self.rng.random() < 0.7:
                return [clause(active, agent=noun("agent", modifier))]
            return [clause("passive|unaccusative|passive dative", theme=noun("theme", modifier))]

        def on_recipient(modifier):
            kinds = "double|dative|passive dative"
            return [clause(kinds, recipient=noun("recipient", modifier))]

        def did(wh, kinds, role, **given):
            return [wh, "did", clause(kinds, (role, wh), bare=True, **given)]

        def inverted(wh, kinds, role):
            phrase = clause(kinds, (role, wh))
            phrase.spoken.insert(0, phrase.spoken.pop(1))
            return [wh, phrase]

        def far(wh):
            role = choice(["theme", "theme", "agent"])
            inner = clause("transitive|double|dative", (role, wh))
            return [wh, "did", self.embedded(choice([1, 1, 2]), inner, bare=True)]

        kinds = {
            "pp on subject": lambda _: on_subject(self.pp()),
            "pp on recipient": lambda _: on_recipient(self.pp()),
            "relative on subject": lambda _: on_subject(self.any_relative()),
            "relative on recipient": lambda _: on_recipient(self.any_relative()),
            "recipient gap": lambda _: on_object(
                self.relative("dative|passive dative", "recipient")
            ),
            "subject question": lambda wh: [wh, clause(active, ("agent", wh))],
            "passive question": lambda wh: [wh, clause("passive|passive dative", ("theme", wh))],
            "object question": lambda wh: did(wh, "double|dative", "theme"),
            "recipient question": lambda wh: did(wh, "dative", "recipient"),
            "inverted passive question": lambda wh: choice(
                [
                    inverted(wh, "passive dative", "recipient"),
                    inverted(wh, "passive double", "theme"),
                ]
            ),
            "modified question": lambda wh: did(
                wh,
                "transitive|dative",
                "theme",
                agent=noun("agent", choice([self.pp(), self.any_relative()])),
            ),
            "far question": far,
        }
        for name, depths in {"3": [3], "5 to 12": range(5, 13)}.items():
            kinds[f"pp depth {name}"] = lambda _, d=depths: on_object(self.pp(choice(d)))
            kinds[f"clause depth {name}"] = lambda _, d=depths: [self.embedded(choice(d), None)]
            kinds[f"centre depth {name}"] = lambda _, d=depths: on_object(self.centre(choice(d)))
        return kinds

    def lines(self, each):
        """Yield a sentence, its variable-free form, its original form and its category."""
        for category, make in self.kinds().items():
            for _ in range(each):
                self.names = set()
                wh = Node(self.rng.choice(["Who", "What"]), "?", named=True)
                wh.spoken = [wh]
                phrases = make(wh)
                sentence = Node("", "", spoken=[*phrases, "?" if wh in phrases else "."])
                tokens = list(sentence.tokens())
                text = " ".join(t if isinstance(t, str) else t.word for t in tokens)
                yield (
                    text[0].upper() + text[1:],
                    phrases[-1].bracketed(),
                    original(tokens),
                    category,
                )
