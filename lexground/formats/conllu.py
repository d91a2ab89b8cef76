"""Writing dependencies as CoNLL-U. What the data leave open is `_`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from lexground.runtime.files import PathLike, write_text
from lexground.verification.syntax.dependencies import Dependencies
from lexground.verification.syntax.relations import Analysis, Relation

# These separate the items of DEPS and MISC.
_RESERVED = re.compile(r"[%|,=]")


def write_conllu(path: PathLike, result: Dependencies) -> None:
    """Write each sentence with its determined and inferred relations. Second heads are in DEPS."""
    write_text(path, "".join(f"{line}\n" for s in result.sentences for line in _sentence(s)))


def _sentence(analysis: Analysis) -> Iterator[str]:
    yield f"# sent_id = {analysis.line}"
    yield f"# text = {' '.join(analysis.tokens)}"
    incoming = defaultdict(list)
    # Readers such as the `conllu` package keep only the last of several comments with one key.
    comments: Counter[str] = Counter()
    for relation in analysis.relations:
        if relation.dependent:
            incoming[relation.dependent].append(relation)
        else:
            ends = (_items(end) or "_" for end in (relation.heads, relation.dependents))
            comments[relation.status] += 1
            key = f"{relation.status}_{comments[relation.status]}"
            yield f"# {key} = {_escaped(relation.role)} {' -> '.join(ends)}"
    columns = zip(analysis.tokens, analysis.labels, analysis.heads, strict=True)
    for number, (token, labels, head) in enumerate(columns, 1):
        yield "\t".join([str(number), token, *"____", *_links(head, incoming[number], labels)])
    yield ""


def _links(head: int | None, incoming: list[Relation], labels: Sequence[str]) -> list[str]:
    """Return a token's HEAD, DEPREL, DEPS and MISC."""
    links = [(r.head or 0, _escaped(r.role)) for r in incoming]
    if head == 0:
        links.insert(0, (0, "root"))
    first = next((link for link in links if link[0] == head), ("_", "_"))
    deps = "|".join(f"{source}:{role}" for source, role in sorted(set(links)))
    notes: dict[str, Sequence[object]] = {
        "DisplacedFrom": [r.head for r in incoming if r.displaced],
        "InferredFrom": [r.head for r in incoming if r.status == "inferred"],
        "Nodes": labels,
    }
    misc = "|".join(f"{name}={_items(items)}" for name, items in notes.items() if items)
    return [*map(str, first), deps or "_", misc or "_"]


def _items(items: Sequence[object]) -> str:
    return ",".join(_escaped(str(item)) for item in items)


def _escaped(text: str) -> str:
    return _RESERVED.sub(lambda mark: quote(mark[0]), text)
