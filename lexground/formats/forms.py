"""Logical forms in a column of meanings: telling them from bags, and making bags of them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lexground.formal.notations import read_sememes, unclosed_brackets
from lexground.formats.packing import Spelt, all_strings
from lexground.formats.text import TextFile
from lexground.runtime.errors import InputError

_COGS_MARK = re.compile(r"\( ?x ?_ ?\d|^LAMBDA |\( ?\d+ ?\) ?(;|AND )|\( (agent|theme) = ")
_NESTED_CALL = re.compile(r"\w+ ?\( ?\w+ ?\(")
_LIST = re.compile(r"\{.*\}|[^\s,]++(?:, ?[^\s,]++)++")
_CLOSERS = (")", "]", ").", ");")
# Published files such as GeoQuery miscount a last bracket now and then, which changes no bag.
# More than one form in this many is no slip.
_FORMS_PER_SLIP = 100
_LAMBDA_TERM = re.compile(r"\(? ?(lambda |λ ?)\$")
# Notations that would be misread as terms, or taken for broken ones.
_FOREIGN = {
    "the bracketed notation of TOP": re.compile(r"\[ ?IN:"),
    "PENMAN notation, as for AMR": re.compile(r"\( ?\w+ ?/ ?[^\s()]+( :|\s*\))"),
    "Prolog, with variables and bracketed conjunctions": re.compile(r"\w+ ?\(.*\b[A-Z]\w* ?, ?\("),
    "first-order logic, as NLTK writes it": re.compile(
        r"-?\(?((exists|all) |\\)\w[\w ]*\.|.*\) ?(&|->|<->) ?-?\(?\w+\("
    ),
}


def are_forms(meanings: Sequence[str]) -> bool:
    """Say whether most of the meanings that are not empty end by closing a bracket, or nest."""
    return 2 * len(_bracketed(meanings)) > len(meanings) - meanings.count("")


def _bracketed(meanings: Sequence[str]) -> list[str]:
    return [
        meaning
        for meaning in meanings
        if ("(" in meaning or "[" in meaning)
        and (meaning.endswith(_CLOSERS) or _NESTED_CALL.match(meaning))
    ]


def first_list(meanings: Sequence[str]) -> int | None:
    """Return the place of the first list, if the meanings read `{X, Y}` or `X, Y`, not `X Y`."""
    if any(" " in meaning and not _LIST.fullmatch(meaning) for meaning in meanings):
        return None
    lists = list(filter(_LIST.fullmatch, meanings))
    usual = 2 * len(lists) > len(meanings) - meanings.count("")
    return meanings.index(lists[0]) if usual or any(", " in m for m in lists) else None


def detect_forms(records: Spelt, text: TextFile) -> Spelt:
    """Return the records with their meanings made bags, if those are evidently logical forms."""
    meanings = records.meanings
    if meanings is None or not all_strings(meanings):
        return records
    joined = "".join(meanings)
    if "(" not in joined and "[" not in joined:
        if (row := first_list(meanings)) is not None:
            raise text.error(
                records.lines[row],
                "this meaning may be a list; separate sememes by spaces alone, as in DOG PL, "
                "or use --format bags if its commas and braces are parts of sememes",
            )
        return records
    _refuse_foreign(meanings, text)
    forms = _bracketed(meanings)
    others = {*meanings}.difference(forms)
    if not forms or (not are_forms(meanings) and any(" " in meaning for meaning in others)):
        return replace(records, notes=(*records.notes, "brackets kept as parts of sememes"))
    if not any(" " in meaning and "(" not in meaning for meaning in others):
        if 2 * sum(bool(_COGS_MARK.search(form)) for form in forms[:100]) > len(forms[:100]):
            return read_forms(records, text, "cogs")
        calls = all(form[0] != "(" and form[-1] == ")" for form in forms)
        if are_forms(meanings) and (calls or any(map(_LAMBDA_TERM.match, forms))):
            return read_forms(records, text, "terms")
    raise text.error(
        records.lines[meanings.index(forms[0])],
        "this meaning may be a logical form; use --format terms if it is a term, "
        "or --format bags if its brackets are parts of sememes",
    )


def read_forms(records: Spelt, text: TextFile, notation: str) -> Spelt:
    """Return the records with each logical form kept, and its sememes as the meaning."""
    forms = records.meanings
    if forms is None or not all_strings(forms):
        raise InputError(
            f"{text.name} has no column of logical forms; write each line as sentence<TAB>form"
        )
    _refuse_foreign(forms, text)
    meanings, slips = [], list[int]()
    for line, form in zip(records.lines, map(str.strip, forms), strict=True):
        excess = -unclosed_brackets(form)
        if abs(excess) == 1 and form[-1] == ")" and len(slips) < len(forms) // _FORMS_PER_SLIP:
            form = form[:-1] + ")" * (1 - excess)
            slips.append(line)
        try:
            meanings.append(_bag(form, notation))
        except InputError as error:
            raise text.error(
                line,
                f"cannot read the logical form as {notation}: {error}; mend it, "
                "or use --format bags if brackets are parts of sememes",
            ) from error
    notes = records.notes
    if slips:
        notes += (f"a last bracket miscounted in {len(slips):,} forms, first on line {slips[0]}",)
    return replace(records, format=notation, meanings=meanings, forms=forms, notes=notes)


def _refuse_foreign(forms: Sequence[str], text: TextFile) -> None:
    sample = [form[:500].strip() for form in forms[:100] if form]
    for name, pattern in _FOREIGN.items():
        if 2 * sum(bool(pattern.match(form)) for form in sample) > len(sample):
            raise InputError(
                f"the meanings of {text.name} are in {name}, which lexground does not read; "
                "convert them to terms such as see(agent = ann, theme = bob) or "
                "lambda $0.see($0, bob), or use --format bags if brackets are parts of sememes"
            )


def _bag(form: str, notation: str) -> str:
    bag = " ".join(read_sememes(form, notation))
    # The words of a constant have been joined, so `a | b` is here as `a_|_b`.
    if "|" in bag.replace("_", " ").split():
        raise InputError("a form cannot hold |, which separates candidate meanings")
    return bag
