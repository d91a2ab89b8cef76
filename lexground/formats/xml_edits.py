"""Changes to single elements of an XML document, which leave every other byte where it was."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, tostring

_START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass
class Edits:
    """`starts` and `ends` have the offsets in `raw` at which a parser met each element's tags."""

    raw: bytes
    starts: dict[Element, int] = field(default_factory=dict)
    ends: dict[Element, int] = field(default_factory=dict)
    _changes: list[tuple[int, int, bytes]] = field(default_factory=list)

    def set(self, element: Element, name: str, value: str) -> None:
        """Give an attribute a value that needs no escaping."""
        start, end, empty = self._start_tag(element)
        for found in _ATTRIBUTE.finditer(self.raw, start, end):
            if found[1] == name.encode():
                self._changes.append((*found.span(2), f'"{value}"'.encode()))
                return
        at = end - len("/>" if empty else ">")
        self._changes.append((at, at, f' {name}="{value}"'.encode()))

    def append(self, parent: Element, children: list[Element]) -> None:
        """Add children after a parent's last. This may be done once for each parent."""
        _, end, empty = self._start_tag(parent)
        new = b"".join(map(_written, children))
        if empty:
            self._changes.append((end - 2, end, b">%b</%b>" % (new, parent.tag.encode())))
        else:
            at = self._end(parent[-1]) if len(parent) else self.ends[parent]
            self._changes.append((at, at, new))

    def replace(self, old: Element, new: Element) -> None:
        start, end = self.starts[old], self._end(old)
        # Every line keeps its number.
        self._changes.append(
            (start, end, _written(new) + b"\n" * self.raw.count(b"\n", start, end))
        )

    def applied(self) -> bytes:
        pieces, done = [], 0
        for start, end, new in sorted(self._changes, key=lambda change: change[:2]):
            pieces += [self.raw[done:start], new]
            done = end
        return b"".join([*pieces, self.raw[done:]])

    def _start_tag(self, element: Element) -> tuple[int, int, bool]:
        """Return where the start tag begins and ends, and whether it is the whole element."""
        tag = next(_START_TAG.finditer(self.raw, self.starts[element]))
        return *tag.span(), tag[0].endswith(b"/>")

    def _end(self, element: Element) -> int:
        _, end, empty = self._start_tag(element)
        return end if empty else self.raw.index(b">", self.ends[element]) + 1


def _written(element: Element) -> bytes:
    return tostring(element, "unicode").replace("\n", " ").encode()
