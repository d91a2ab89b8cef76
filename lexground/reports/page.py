"""Sections as one self-contained HTML page.

The verdict, the picture, the glossary and the methods are HTML. The other sections travel as data,
which `page.js` draws a few rows at a time, so that 100,000 of them stay usable.
"""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from lexground.reports.cells import Glossed, Keywords, Link, Quote, Stack, spelt
from lexground.reports.figure import Figure
from lexground.reports.images import render
from lexground.reports.sections import Card, Cards, Prose, Section, Table, Terms, Tree, Verdict

# The picture has twice the pixels that it covers, so that it is sharp on any screen.
_PIXELS_AN_INCH = 110
# The terms that a table uses are nearly all in its first rows.
_ROWS_SCANNED = 20
# Neither JSON nor a browser nests without limit, so deeper nodes of a tree state their depth.
_DEEPEST = 50

# What `page.js` builds: a string, or a list of a tag such as `div.word` and then its children.
Content = Any


def page(
    title: str,
    sections: Sequence[Section],
    methods: Iterable[tuple[str, str]],
    glossary: Mapping[str, str],
    edit: Callable[[str], str],
) -> str:
    """Return the page. It explains the terms of `glossary` that it uses, and `edit`s the report."""
    writer = _Writer(edit)
    verdict, *notes = (line for s in sections if isinstance(s, Verdict) for line in s.lines())
    pictures = [writer.image(s) for s in sections if isinstance(s, Figure)]
    drawn = list(filter(None, map(writer.section, sections)))
    data = json.dumps(drawn, separators=(",", ":"))
    wording = [verdict, *notes, *(line for each in drawn for line in _wording(each))]
    own = {k: v for s in sections if isinstance(s, Terms) for k, v in s.meanings.items()}
    terms = _used(glossary, " ".join([*wording, *own.values()])) | own
    here = files(__package__)
    script = here.joinpath("page.js").read_text(encoding="utf-8")
    return Template(here.joinpath("page.html").read_text(encoding="utf-8")).substitute(
        title=writer.html(title),
        verdict=writer.html(verdict),
        notes="".join(f"<p>{writer.html(note)}</p>" for note in notes),
        pictures="".join(pictures),
        terms=_definitions(sorted(terms.items(), key=lambda term: term[0].casefold())),
        methods=_definitions(methods),
        sections=data.replace("<", "\\u003c"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _wording(section: dict[str, Any]) -> list[str]:
    first_rows = json.dumps(section["rows"][:_ROWS_SCANNED])
    return [section["title"], *section["notes"], *section["columns"], first_rows]


def _used(glossary: Mapping[str, str], text: str) -> dict[str, str]:
    """Return the terms that occur in a text, or in the meaning of another such term."""
    found = {t: m for t, m in glossary.items() if re.search(rf"(?i)\b{re.escape(t)}s?\b", text)}
    rest = {term: meaning for term, meaning in glossary.items() if term not in found}
    return found | _used(rest, " ".join(found.values())) if found else {}


def _definitions(pairs: Iterable[tuple[str, str]]) -> str:
    return "".join(f"<dt>{escape(spelt(k))}</dt><dd>{escape(spelt(v))}</dd>" for k, v in pairs)


def _phrase(text: str) -> str:
    """Return text as one term of a search."""
    return text if re.fullmatch(r"[\w.-]+", text) else json.dumps(text, ensure_ascii=False)


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


class _Writer:
    def __init__(self, edit: Callable[[str], str]) -> None:
        self._edit = edit

    def text(self, value: object) -> str:
        return self._edit(spelt(value))

    def html(self, line: str) -> str:
        return escape(self.text(line))

    def image(self, figure: Figure) -> str:
        from lexground.reports.picture import picture

        drawn = picture(replace(figure, notes=list(map(self._edit, figure.notes))))
        png = _base64(render(drawn, "png", dpi=2 * _PIXELS_AN_INCH))
        alt, width = escape(str(drawn.get_label())), drawn.get_figwidth() * _PIXELS_AN_INCH
        return f'<img alt="{alt}" width="{width:.0f}" src="data:image/png;base64,{png}">'

    def section(self, section: Section) -> dict[str, Any] | None:
        """Return a section as data. Cards are rows with no columns, and a paragraph is notes."""
        columns: list[str] = []
        match section:
            case Prose() if any(section.lines):
                notes = [self.text(line) for line in section.lines if line]
                return {"title": "", "notes": notes, "columns": [], "rows": []}
            case Table(excerpt=False):
                columns, rows = self._table(section)
            case Cards(excerpt=False):
                cards = map(section.card, section.items)
                rows = [[self._card(card), self._cell(Keywords(card.keywords))] for card in cards]
            case _:
                return None
        title, notes = self.text(section.title), [self.text(section.note)]
        return {"title": title, "notes": notes, "columns": columns, "rows": rows} if rows else None

    def _table(self, table: Table[Any]) -> tuple[list[str], list[list[Content]]]:
        """Return the headings and the rows. A row's keywords come after its cells."""
        rows = list(map(table.cells, table.items))
        first = rows[0] if rows else {}
        hidden = [name for name, cell in first.items() if isinstance(cell, Keywords)]
        names = [name for name in first if name not in hidden]
        columns = {name: [self._cell(row[name]) for row in rows] for name in [*names, *hidden]}
        columns = {name: cells for name, cells in columns.items() if any(cells)}
        headings = [self.text(name) for name in names if name in columns]
        return headings, list(map(list, zip(*columns.values(), strict=True)))

    def _cell(self, cell: object) -> Content:
        match cell:
            case Quote():
                opening, closing = cell.brackets
                return ["span.quote", opening, *self._quoted(cell), closing]
            case Glossed():
                words = (["span.word", *self._word(word, cell)] for word in cell.words)
                return ["div.glossed.quote", *words]
            case Stack():
                return ["div", *(["div", self._cell(c)] for c in cell.cells)] if cell.cells else ""
            case Link():
                terms = (f"{_phrase(k)}={_phrase(self.text(v))}" for k, v in cell.cells.items())
                return ["button.find", self.text(cell.text), ["span.terms", " ".join(terms)]]
            case Keywords():
                return "; ".join(map(self.text, cell.words))
        return self.text(cell)

    def _quoted(self, quote: Quote) -> Iterator[Content]:
        if not quote.marked:
            yield self.text(quote.separator.join(quote.symbols))
            return
        for place, symbol in enumerate(quote.symbols):
            if place:
                yield quote.separator
            yield ["mark", self.text(symbol)] if symbol in quote.marked else self.text(symbol)

    def _word(self, word: Sequence[tuple[str, str]], glossed: Glossed) -> Iterator[Content]:
        for morpheme, gloss in word:
            tag = "mark" if glossed.is_marked(morpheme, gloss) else "span"
            yield [tag, ["span", self.text(morpheme)], " ", ["span", self.text(gloss)], " "]

    def _card(self, card: Card) -> Content:
        content: list[Content] = ["article", ["h3", self.text(card.heading)]]
        for part in card.body:
            match part:
                case Prose():
                    content += (["p", self.text(line)] for line in part.lines if line)
                case Tree():
                    content.append(self._tree(part))
                case Table():
                    columns, rows = self._table(part)
                    body = (["tr", *(["td", c] for c in row[: len(columns)])] for row in rows)
                    content.append(["table", ["tr", *(["th", name] for name in columns)], *body])
                    content.append(["p", self.text(part.note)])
        return content

    def _tree(self, tree: Tree) -> Content:
        lists: list[Content] = [["ul.tree"]]
        for depth, label, remark in tree.nodes:
            level, children = min(depth, _DEEPEST), ["ul"]
            name = self.text(label if level == depth else f"[depth {depth}] {label}")
            lists[level].append(["li", name, ["small", self.text(remark)], children])
            lists[level + 1 :] = [children]
        return lists[0]
