"""Formats that lexground does not read. Each is named, with the way to convert it."""

import re
from collections.abc import Sequence

from lexground.runtime.errors import InputError

_SAVE_AS_CSV = "save the sheet as CSV UTF-8"
_BINARY = {
    rb"\x1f\x8b": ("compressed with gzip", "unpack it with gunzip, or pipe zcat into the file -"),
    rb"BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd": ("compressed", "unpack it first"),
    rb"PAR1\x15": (
        "a Parquet file",
        "convert it with pandas.read_parquet(…).to_json(…, orient='records')",
    ),
    rb"PK\x03\x04.*(xl/|spreadsheet)": ("a workbook (xlsx or ods)", _SAVE_AS_CSV),
    rb"PK\x03\x04.*word/": ("a Word document", "save it as plain text in UTF-8"),
    rb"PK\x03\x04": ("a zip archive, such as an xlsx workbook", f"unpack it, or {_SAVE_AS_CSV}"),
    rb"\xd0\xcf\x11\xe0": ("an Excel or Word file (xls or doc)", _SAVE_AS_CSV),
    rb"ARROW1\0|SQLite format 3\0|\x93NUMPY": ("a Feather, SQLite or NumPy file", "save it as CSV"),
    rb"%PDF-\d": ("a PDF file", "give the text or the table that it was made from"),
    rb"\x80[\x04\x05]\x95": ("a pickle, which is never opened", "save its table as CSV or JSON"),
}
_TEXT = {
    r"\A<.*<ANNOTATION_DOCUMENT": (
        "an ELAN file",
        "in ELAN, use File > Export As > FLEx File or Toolbox File",
    ),
    r"\A<.*<lift[\s>]": (
        "a LIFT lexicon",
        "save its forms and glosses as a table of two columns",
    ),
    r"\A@(UTF8|Begin)\b|^\*[A-Z]{3}:\t[^\n]*\n%[a-z]{3,4}:\t": (
        "a CHAT transcript",
        "write its utterances and their %mor tier as two columns, with PyLangAcq for example",
    ),
    r"^\\(documentclass|begin\{|gll+\s|glt\s|gla\s|begingl|ex[.g])": (
        "LaTeX",
        r"convert its examples to lines that start with \m and \g, without LaTeX's commands",
    ),
    r'\AFile type = "ooTextFile': (
        "a Praat TextGrid",
        "use Tabulate > Down to Table in Praat, and save that with tabs",
    ),
    r"\A\{\\rtf": ("rich text (RTF)", "save it as plain text in UTF-8"),
    r"^\|? ?:?-{3,}:? ?\| ?:?-{3,}": ("a Markdown table", "separate its columns by tabs"),
    # Sentences between `<s>` and `</s>`, or after a tag for their language, are no XML.
    r"\A<(\?xml|!DOCTYPE|!--)|\A<(?!s>)([\w:-]+)[^<>]*>\s*<.*</[\w:-]+>": (
        "XML or HTML, and not FLEx's interlinear text",
        "export it as .flextext, or as a table",
    ),
}


def refuse_binary(name: str, content: bytes) -> None:
    """Refuse a file that starts with the signature of a format that is not text."""
    for signature, (kind, remedy) in _BINARY.items():
        if re.match(signature, content[:20_000], re.DOTALL):
            raise InputError(f"{name} is {kind}; {remedy}")


def refuse_foreign(name: str, first_lines: Sequence[str], *, corpus: bool = True) -> None:
    """Refuse a text whose structure would otherwise be taken for morphemes."""
    opening = "\n".join(line[:500].strip(" ") for line in first_lines)
    for pattern, (kind, remedy) in _TEXT.items():
        if re.search(pattern, opening, re.DOTALL | re.MULTILINE):
            if corpus:
                remedy += "; or use --format native to take its lines as they are"
            raise InputError(f"{name} is {kind}, which lexground does not read; {remedy}")
