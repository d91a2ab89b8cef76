"""Logical forms as they are written, read as terms."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lexground.formal.cogs import read_conjunction, with_copies
from lexground.formal.sequences import normalise
from lexground.formal.terms import BOUND, DEFINITE, LAMBDA, Term, position
from lexground.runtime.errors import InputError

NOTATIONS = ("cogs", "terms")
MAX_DEPTH = 1000

# A quote opens a name only at the start of a word, so that `o'brien` is a word.
_QUOTED = r"""(?:'[^']*+'(?![^\s(),=])|"[^"]*+")"""
_QUOTATION = re.compile(rf"(?<![^\s(),=]){_QUOTED}")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_TEXT_AND_MARK = re.compile(rf"((?:\s*+(?:{_QUOTED}|[^\s(),=]++))*+)\s*+([(),=])")
# The commas of a type, as in `loc:<e,<e,t>>`, are part of the name.
_LIST_TOKEN = re.compile(rf"[(),]|{_QUOTED}|[^\s(),:]*+:<[^\s()]*+|[^\s(),]+")
_NEEDS_A_NAME = "each bracket, comma and = needs one name beside it"
_VARIABLE = re.compile(r"(\$[^\W_]+)(_\{.*\}|:.+)?")
_BINDER = re.compile(r"\s*+(?:lambda\s|λ)\s*+(\$[^\s.]++)\s*+\.")


def read_term(form: str, notation: str = "terms", spellings: dict[str, str] | None = None) -> Term:
    """Read `f(a, g(b))`, `f(role = a, role = * b)`, `(f a (g b))`, or a form of COGS.

    The words of a constant are joined, as in `new_york`. `spellings` gains each label and role
    that is written otherwise than it is named.

    >>> read_term("want(agent = * cat, xcomp = eat(agent = * cat))").sememes()
    ['want', '*', 'cat', 'eat', 'agent', 'xcomp', 'agent']
    >>> read_term("lambda $7_{e}.dog($7)").written({})
    'lambda $0_{e} . dog ( $0 )'
    """
    spellings = {} if spellings is None else spellings
    if not _is_conjunction(form, notation):
        term = with_copies(_read_brackets(form, spellings))
        return _with_variables_bound(term) if "$" in form else term
    term = read_conjunction(form.strip()).term()
    spellings.update((role, role.replace(".", " . ")) for role in term.roles if "." in role)
    return term


def read_sememes(form: str, notation: str) -> list[str]:
    """Return a form's sememes. In COGS these include the roles of bare variables."""
    if _is_conjunction(form, notation):
        return read_conjunction(form).sememes()
    return read_term(form).sememes()


def unclosed_brackets(form: str) -> int:
    """Return how many more brackets a form opens than it closes, outside quotes."""
    if "'" in form or '"' in form:
        form = _QUOTATION.sub("", form)
    return form.count("(") - form.count(")")


def _is_conjunction(form: str, notation: str) -> bool:
    return notation == "cogs" and "=" not in form and "(" in form


def _with_variables_bound(term: Term) -> Term:
    """Rename each bound variable by its binder's distance, so that its own name does not count.

    A node binds its first argument if it is a lambda, or if that variable is new and comes again
    below it, as in `the($1, dog($1))`. Any other variable is free, and keeps its name.
    """
    labels, children = list(term.labels), term.children()
    variables = {
        node: match
        for node, label in enumerate(labels)
        if not children[node] and (match := _VARIABLE.fullmatch(label))
    }
    # For each node, the name and type of the variables in scope, the nearest first.
    scopes: dict[int, tuple[tuple[str, str], ...]] = {-1: ()}
    for node, parent in enumerate(term.parents):
        if node in variables:
            name, kind = variables[node].groups("")
            known = next((entry for entry in scopes[parent] if entry[0] == name), None)
            if parent == node - 1 >= 0 and (
                labels[parent] in (LAMBDA, "lambda")
                or (not known and _comes_again(term, node, variables))
            ):
                scopes[parent] = ((name, kind), *scopes[parent])
                labels[node] = f"{BOUND}0{kind}"
            elif known:
                alike = [entry for entry in scopes[parent] if entry[1] == known[1]]
                labels[node] = f"{BOUND}{alike.index(known) + 1}{known[1]}"
        scopes[node] = scopes[parent]
    return term._replace(labels=tuple(labels))


def _comes_again(term: Term, node: int, variables: dict[int, re.Match[str]]) -> bool:
    for later in range(node + 1, len(term.labels)):
        if term.parents[later] < term.parents[node]:
            break
        if later in variables and variables[later][1] == variables[node][1]:
            return True
    return False


def _read_brackets(form: str, spellings: dict[str, str]) -> Term:
    """Read a term from the pieces of text between its brackets, commas and equals signs."""
    form = normalise(form).strip()
    if not form:
        return Term()
    nodes: list[tuple[str, bool, int, str]] = []
    # The nodes that await arguments, and how many each has.
    heads, arguments = [-1], [0]
    role, previous = "", ","
    pieces = _list_pieces(form) if form[0] == "(" else _TEXT_AND_MARK.findall(form + ",")
    for text, mark in _lambdas_as_calls(pieces) if "$" in form else pieces:
        if previous == ")":
            if text or mark in "(=":
                raise InputError("something other than a comma follows a closing bracket")
        elif mark == "=":
            if role or not text or len(heads) == 1:
                raise InputError("= must stand between an argument's role and its value")
            role = "".join(text.split())
            if "." in role:
                spellings[role] = text.strip()
        elif text:
            label, definite, spelling = _name(text)
            if spelling != label:
                if mark == "(" and len(_WORD.findall(spelling)) > 1:
                    raise InputError(_NEEDS_A_NAME)
                spellings[label] = spelling
            if nodes and len(heads) == 1:
                raise InputError("something follows the end of the term")
            arguments[-1] += 1
            nodes.append((label, definite, heads[-1], role or position(arguments[-1])))
            role = ""
            if mark == "(":
                heads.append(len(nodes) - 1)
                arguments.append(0)
                if len(heads) > MAX_DEPTH + 1:
                    raise InputError(f"the form is nested deeper than the limit of {MAX_DEPTH:,}")
        elif previous + mark != "()":
            raise InputError(_NEEDS_A_NAME)
        if mark == ")":
            if len(heads) == 1:
                raise InputError("a bracket is closed that was not opened")
            del heads[-1], arguments[-1]
        previous = mark
    if len(heads) > 1:
        raise InputError("a bracket is not closed")
    labels, marks, parents, roles = zip(*nodes, strict=True)
    return Term(labels, marks, parents, ("", *roles[1:]))


def _lambdas_as_calls(pieces: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield the pieces with each `lambda $0.body` as a call, which ends where its body does."""
    open_lambdas = [0]
    for whole, mark in pieces:
        text = whole
        while binder := _BINDER.match(text):
            yield from ((LAMBDA, "("), (binder[1], ","))
            open_lambdas[-1] += 1
            text = text[binder.end() :]
        while mark in ",)" and open_lambdas[-1]:
            yield text, ")"
            open_lambdas[-1] -= 1
            text = ""
        yield text, mark
        if mark == "(":
            open_lambdas.append(0)
        elif mark == ")" and len(open_lambdas) > 1:
            open_lambdas.pop()


def _list_pieces(form: str) -> list[tuple[str, str]]:
    """Return the pieces that an s-expression would have as calls. In it, `=` is a name."""
    pieces: list[tuple[str, str]] = []
    tokens = iter(_LIST_TOKEN.findall(form))
    for token in tokens:
        name = next(tokens, ")") if token == "(" else token
        if token != ")" and name in "(),":
            raise InputError(_NEEDS_A_NAME)
        if token != ")":
            pieces.append((name, "(" if token == "(" else ","))
        elif pieces[-1][1] == ",":
            pieces[-1:] = [(pieces[-1][0], ")"), ("", ",")]
        else:
            pieces += [("", ")"), ("", ",")]
    return pieces


@lru_cache(maxsize=1 << 14)
def _name(text: str) -> tuple[str, bool, str]:
    """Return a node's label, whether it is marked definite, and the label as it is written."""
    words = _WORD.findall(text)
    definite = len(words) > 1 and words[0] == DEFINITE
    if not (label := "_".join(map(_unquoted, words[definite:]))):
        raise InputError(_NEEDS_A_NAME)
    return label, definite, " ".join(words[definite:])


def _unquoted(word: str) -> str:
    quoted = len(word) > 2 and word[0] == word[-1] and word[0] in "'\""
    return "_".join(word[1:-1].split()) if quoted else word
