"""What a script of claims imports.

>>> @claim(morphemes=2, multiplicity=UNBOUNDED)
... def meanings_add_up(s: Sentence, t: Sentence, mu: MeaningMap):
...     return mu(s) + mu(t) == mu(s + t)
>>> print(prove(meanings_add_up).claims[0].outcome)
proved
"""

from lexground.formal.corpus import Datum
from lexground.formal.learners.algorithm1 import Algorithm1
from lexground.formal.learners.algorithm2 import Algorithm2Literal
from lexground.formal.learners.bounds import BoundsLearner
from lexground.formal.learners.protocol import Belief
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.verification.claims.claim import Claim, Outcome
from lexground.verification.claims.decorators import claim, example, theorem
from lexground.verification.claims.prove import prove
from lexground.verification.claims.quantifiers import (
    assume,
    hypotheses,
    identifies,
    joins,
    maps,
    meanings,
    on_every_text,
)
from lexground.verification.claims.scope import UNBOUNDED, exactly
from lexground.verification.claims.things import (
    CandidateText,
    SceneText,
    Sentence,
    SentenceList,
    SentenceSet,
    Text,
    datum,
)

__all__ = [
    "UNBOUNDED",
    "Algorithm1",
    "Algorithm2Literal",
    "Belief",
    "BoundsLearner",
    "CandidateText",
    "Claim",
    "Datum",
    "MeaningMap",
    "Multiset",
    "Outcome",
    "SceneText",
    "Sentence",
    "SentenceList",
    "SentenceSet",
    "Text",
    "assume",
    "claim",
    "datum",
    "exactly",
    "example",
    "hypotheses",
    "identifies",
    "joins",
    "maps",
    "meanings",
    "on_every_text",
    "prove",
    "theorem",
]
