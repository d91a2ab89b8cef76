"""All that a grammar keeps of its training corpus."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from lexground.statistical.grammar.rules import Gap, Rule

# Something that a derivation does, as its kind and then its particulars. Stored grammars hold these
# as they are worded, so a change of wording needs a new version of that format.
Fact = tuple[str, ...]


@dataclass(frozen=True)
class Counts:
    """Rules, and how often training used them. A rule's number is its place in `rules`.

    A silent head has an empty word, and the sentence an empty label too.
    """

    rules: tuple[Rule, ...]
    # The first lines that use each rule, and the first one's sentence.
    lines: tuple[tuple[int, ...], ...]
    examples: tuple[str, ...]
    # By word, label and rule.
    uses: Mapping[tuple[str, str, int], int]
    # By the head's label, the role and the argument's label.
    arguments: Mapping[tuple[str, str, str], int]
    gaps: Mapping[tuple[int, Gap], int]
    # Lines of one word and one label, which teach a word and nothing of its use.
    citations: Mapping[tuple[str, str], int]
    # By label and word. Where markers follow no pattern, they are here and not in the rules.
    free_markers: Mapping[tuple[str, str], int]
    label_categories: Mapping[str, str]
    role_categories: Mapping[str, str]
    shown: frozenset[Fact]
    # Whether terms repeat a controller by its label alone, without its modifiers.
    abridged: bool

    def lexicon(self) -> dict[str, list[str]]:
        """Return the labels that each word speaks."""
        labels = defaultdict(list)
        for word, label in sorted({use[:2] for use in self.uses}.union(self.citations)):
            if word:
                labels[word].append(label)
        return dict(labels)
