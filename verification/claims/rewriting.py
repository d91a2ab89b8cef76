"""Compiling a claim's code again, so that it goes through the checks of `strict`.

pytest rewrites a test's asserts in the same way. The new code is put in place only in the claim's
own processes.
"""

import ast
import linecache
import os
from collections.abc import Mapping
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from lexground.runtime.scripts import file_of
from lexground.verification.claims import strict
from lexground.verification.crosscheck.code import home_of, is_library, nested
from lexground.verification.crosscheck.snapshot import Snapshot

# No variable of the user's can have this name.
_STRICT = "@strict"
_RELATIONS = {
    ast.Eq: "equal",
    ast.NotEq: "unequal",
    **dict.fromkeys([ast.In, ast.NotIn], "member"),
    **dict.fromkeys([ast.Is, ast.IsNot], "identical"),
}
_MAPPING = frozenset(["map", "filter", "filterfalse", "starmap", "takewhile", "dropwhile"])


def rewrite(claimed: Any) -> dict[CodeType, CodeType]:
    """Return new code for a claim's function and its helpers, wherever the source is at hand."""
    return {f.__code__: new for f in _users_functions(claimed) if (new := _rewritten(f))}


def install(claimed: Any, rewritten: Mapping[CodeType, CodeType]) -> None:
    """Make those functions run their new code, for as long as this process lasts."""
    if any(claimed.__code__ is code for code in rewritten.values()):
        return
    for function in _users_functions(claimed):
        if function.__code__ in rewritten:
            function.__globals__[_STRICT] = strict
            function.__code__ = rewritten[function.__code__]


def _users_functions(claimed: Any) -> list[FunctionType]:
    """Return those that a claim can reach. A learner's are left out: its beliefs are checked."""
    reached = [value for value, _ in Snapshot(claimed).reached]
    learners = [value for value in reached if isinstance(value, type) and hasattr(value, "observe")]
    theirs = {id(value) for value, _ in Snapshot(learners).reached}
    others = (value for value in reached if type(value) is FunctionType and value is not claimed)
    return [claimed, *(f for f in others if id(f) not in theirs and not is_library(home_of(f)))]


def _rewritten(function: FunctionType) -> CodeType | None:
    code = function.__code__
    filename = file_of(code, function.__globals__)
    source = "".join(linecache.getlines(filename, function.__globals__))
    try:
        old = _like(code, _compiled(source, filename))
        new = _like(code, _compiled_strictly(source, filename))
    except SyntaxError:
        return None
    if code in old and len(old) == len(new):
        return new[old.index(code)]
    # A notebook and pytest compile in their own ways. Otherwise the file has been changed.
    differently = not os.path.isfile(filename) or "@pytest_ar" in function.__globals__
    return new[0] if differently and len(new) == 1 else None


def _like(code: CodeType, module: CodeType) -> list[CodeType]:
    def outline(code: CodeType) -> object:
        parameters = code.co_varnames[: code.co_argcount]
        return code.co_qualname, code.co_firstlineno, code.co_freevars, parameters

    return [each for each in nested(module) if outline(each) == outline(code)]


@lru_cache(maxsize=16)
def _compiled(source: str, filename: str) -> CodeType:
    return compile(source, filename, "exec", dont_inherit=True)


@lru_cache(maxsize=16)
def _compiled_strictly(source: str, filename: str) -> CodeType:
    tree = ast.fix_missing_locations(_Checks().visit(ast.parse(source)))
    # Asserts are a claim's verdicts, so they stay even under `python -O`.
    return compile(tree, filename, "exec", dont_inherit=True, optimize=0)


def _strict(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(_STRICT, ast.Load()), name, ast.Load())


def _through(check: str, *values: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(_strict(check), list(values), []), values[0])


def _condition(test: ast.expr) -> ast.expr:
    return _through("condition", test)


def _catches_all(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or ast.unparse(handler.type) in ("Exception", "BaseException")


class _Checks(ast.NodeTransformer):
    """Sends each condition, comparison, unread value and variable through its check."""

    def visit(self, node: ast.AST) -> Any:
        # These look at what the user wrote, before its parts are rewritten.
        match node:
            case ast.BoolOp(ast.Or(), [*_, ast.Compare(), ast.Constant(str() | int()) as last]):
                if not isinstance(last.value, bool):
                    node.values[-1] = _through("literal", last)
            case ast.Assert(msg=ast.Compare() as message):
                # A comma stands for `and`, and makes the second test a message.
                node.msg = None
                return [self.visit(node), self.visit(ast.Expr(message))]
        self.generic_visit(node)
        match node:
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                node.test = _condition(node.test)
            case ast.comprehension():
                node.ifs = list(map(_condition, node.ifs))
            case ast.UnaryOp(ast.Not()):
                node.operand = _condition(node.operand)
            case ast.BoolOp(values=[*tests, final]):
                node.values = [*map(_condition, tests), final]
            case ast.Call(ast.Name("all" | "any"), [values]) if type(values) is not ast.Starred:
                node.args = [_through("conditions", values)]
            case ast.Call(ast.Attribute(attr="all" | "any"), [ast.GeneratorExp() as cells]):
                # NumPy takes a generator for a single cell.
                node.args = [_condition(cells)]
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, _, *_]):
                if name in _MAPPING and not isinstance(first, ast.Starred):
                    node.args[0] = _through("mapped", first)
            case ast.Compare(comparators=[ast.Constant(None)]):
                pass
            case ast.Compare(left, [relation], [right]) if type(relation) in _RELATIONS:
                checked = _through(_RELATIONS[type(relation)], left, right)
                negated = isinstance(relation, ast.NotIn | ast.IsNot)
                return ast.UnaryOp(ast.Not(), checked) if negated else checked
            case ast.Expr(value) if not isinstance(value, ast.Constant):
                node.value = _through("unread", value)
            case ast.Assign([ast.Name()], ast.Call() | ast.GeneratorExp()):
                node.value = _through("held", node.value)
            case ast.FunctionDef():
                for name in (parameter.arg for parameter in node.args.args):
                    held = _through("held", ast.Name(name, ast.Load()))
                    node.body.insert(0, ast.Assign([ast.Name(name, ast.Store())], held))
            case ast.Try(handlers=[*_, handler]) if _catches_all(handler):
                node.handlers.insert(-1, ast.ExceptHandler(_strict("VERDICTS"), body=[ast.Raise()]))
        return node
