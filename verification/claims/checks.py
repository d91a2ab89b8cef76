"""Where the checks of `strict` go in the syntax tree of a user's file."""

import ast
from collections.abc import Callable
from typing import Any

# The name under which the new code finds `strict`. No variable of the user's can have it.
STRICT = "@strict"
_RELATIONS = {
    ast.Eq: "equal",
    ast.NotEq: "unequal",
    **dict.fromkeys([ast.In, ast.NotIn], "member"),
    **dict.fromkeys([ast.Is, ast.IsNot], "identical"),
}
_MAPPING = frozenset(["map", "filter", "filterfalse", "starmap", "takewhile", "dropwhile"])
_IN_PLACE = frozenset(["sort", "reverse", "shuffle"])
_USING_A_VALUE = (ast.Assert, ast.Assign, ast.Compare, ast.If, ast.IfExp, ast.UnaryOp, ast.While)


def with_checks(tree: ast.Module) -> ast.Module:
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    procedures = {f.name for f in functions if not any(map(_gives_a_value, ast.walk(f)))}
    return ast.fix_missing_locations(_Checks(procedures | _IN_PLACE).visit(tree))  # type: ignore[no-any-return]


class _Checks(ast.NodeTransformer):
    """`procedures` has the names of the functions that return nothing."""

    def __init__(self, procedures: set[str]) -> None:
        self._procedures = procedures
        self._path: list[ast.AST] = []

    def visit(self, node: ast.AST) -> Any:
        _refuse_forms(node)
        self._path.append(node)
        self.generic_visit(node)
        self._path.pop()
        _check_conditions(node, self._condition)
        _check_statements(node)
        match node:
            case ast.Compare():
                return _compared(node)
            case ast.Subscript(bag, ast.Constant(str()) as name, ast.Load()):
                node.value = _through("having_symbol", bag, name)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                _check_iterators(node, name)
                if name in self._procedures and isinstance(self._path[-1], _USING_A_VALUE):
                    return _through("returned", node)
        return node

    def _condition(self, test: ast.expr) -> ast.expr:
        """Check a test, unless it only asks whether an optional parameter was given."""
        optional = (name for each in self._path for name in _optional(each))
        if isinstance(test, ast.Compare) or (isinstance(test, ast.Name) and test.id in optional):
            return test
        return _through("condition", test)


def _optional(node: ast.AST) -> list[str]:
    """Return the parameters whose default is None, if this is a function."""
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return []
    given = node.args
    names = [*given.posonlyargs, *given.args, *given.kwonlyargs]
    pairs = zip(reversed(names), reversed([*given.defaults, *given.kw_defaults]), strict=False)
    return [p.arg for p, value in pairs if isinstance(value, ast.Constant) and value.value is None]


def _check_iterators(call: ast.Call, name: str) -> None:
    if not call.args or isinstance(first := call.args[0], ast.Starred):
        return
    match call.func:
        # A name can be looked up twice, to see whether it still stands for Python's function.
        case ast.Name() | ast.Attribute(ast.Name()) if name in _MAPPING:
            call.args[0] = _through("mapped", first, call.func)
        case _ if name in ("islice", "tee"):
            call.args[0] = _through("released", first)


def _refuse_forms(node: ast.AST) -> None:
    """Refuse what is a mistake whatever its value, if it is ever reached."""
    match node:
        case ast.BoolOp(ast.Or(), [*_, ast.Compare(), ast.Constant(str() | int()) as last]):
            if not isinstance(last.value, bool):
                advice = f"{last.value!r} is no condition; write each comparison in full"
                node.values[-1] = _refused(last, advice)
        case ast.Assert(test, ast.Compare()):
            advice = "nothing reads it after the comma; join two tests by `and`"
            node.test = _refused(test, advice)
        case ast.Expr(ast.BinOp() | ast.Compare() as value):
            advice = "nothing reads it; return it, assert it or assign it"
            node.value = _through("refuse", ast.copy_location(ast.Constant(advice), value), value)
        case ast.Compare(left, [ast.Eq() | ast.LtE() | ast.GtE()], [right]) if _same(left, right):
            node.left = _refused(left, "this compares a value with itself; change one side")
        case ast.For(body=body) if _tests_its_item(node):
            _refuse_verdicts(body, "the loop ends at its first item; use all() or any()")
        case ast.Try(finalbody=body):
            _refuse_verdicts(body, "this return would hide a failed assert; move it out of finally")


def _same(left: ast.expr, right: ast.expr) -> bool:
    calls = any(isinstance(node, ast.Call) for node in ast.walk(left))
    return not calls and ast.dump(left) == ast.dump(right)


def _tests_its_item(loop: ast.For) -> bool:
    """Say whether a loop has no `continue`, and does more than tell that it has an item."""
    inner = list(ast.walk(loop))
    results = [node.value for node in inner if isinstance(node, ast.Return)]
    tests = len(results) > 1 or not all(isinstance(each, ast.Constant) for each in results)
    return tests and not any(isinstance(node, ast.Continue) for node in inner)


def _refuse_verdicts(body: list[ast.stmt], advice: str) -> None:
    """Refuse the truth values that a block returns, if it cannot end in any other way."""
    for last in _returns(body):
        last.value = last.value and _through("no_verdict", last.value, ast.Constant(advice))


def _returns(body: list[ast.stmt]) -> list[ast.Return]:
    match body:
        case [*_, ast.Return() as last]:
            return [last]
        case [*_, ast.If(_, one, other)] if _returns(one) and _returns(other):
            return _returns(one) + _returns(other)
    return []


def _check_conditions(node: ast.AST, checked: Callable[[ast.expr], ast.expr]) -> None:
    match node:
        case ast.If() | ast.While() | ast.IfExp():
            node.test = checked(node.test)
        case ast.match_case(guard=ast.expr() as guard):
            node.guard = checked(guard)
        case ast.Assert():
            node.test = _through("asserted", node.test)
        case ast.comprehension():
            node.ifs = list(map(checked, node.ifs))
        case ast.UnaryOp(ast.Not()):
            node.operand = checked(node.operand)
        case ast.UnaryOp(ast.Invert()):
            node.operand = _through("inverted", node.operand)
        case ast.BoolOp(values=[*tests, final]):
            node.values = [*map(checked, tests), final]
        case ast.Call(ast.Name("all" | "any" | "bool" as name), [x]) if type(x) is not ast.Starred:
            node.args = [checked(x) if name == "bool" else _through("conditions", x, node.func)]
        case ast.Call(ast.Attribute(attr="all" | "any"), [ast.GeneratorExp() as cells]):
            # NumPy takes a generator for a single cell.
            node.args = [checked(cells)]


def _check_statements(node: ast.AST) -> None:
    match node:
        case ast.Expr(value) if not isinstance(value, ast.Constant):
            node.value = _through("unread", value)
        case ast.Assign([ast.Name()], ast.Call() | ast.GeneratorExp()):
            node.value = _through("held", node.value)
        case ast.FunctionDef():
            start = int(ast.get_docstring(node) is not None)
            for name in (parameter.arg for parameter in node.args.args):
                held = _through("held", ast.Name(name, ast.Load()))
                node.body.insert(start, ast.Assign([ast.Name(name, ast.Store())], held))
        case ast.Try(handlers=[*_, ast.ExceptHandler(caught) as last]):
            catches_all = caught is None or ast.unparse(caught) in ("Exception", "BaseException")
            if catches_all and not isinstance(last.body[-1], ast.Raise):
                refusal = ast.Expr(ast.Call(_strict("refuse_handler"), [], []))
                handler = ast.ExceptHandler(_strict("UNCAUGHT"), body=[refusal])
                node.handlers.insert(-1, ast.copy_location(handler, last))


def _compared(node: ast.Compare) -> ast.expr:
    left, (relation, *more), (right, *others) = node.left, node.ops, node.comparators
    if more and isinstance(right, ast.Name):
        # The middle of a chain can be evaluated twice only if it is a variable.
        links = ast.Compare(left, [relation], [right]), ast.Compare(right, more, others)
        return ast.BoolOp(ast.And(), list(map(_compared, links)))
    if more or (isinstance(right, ast.Constant) and right.value is None):
        return node
    match left, relation, right:
        case _, ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), _:
            return ast.Compare(_through("ordered", left), [relation], [_through("ordered", right)])
        case ast.Constant(str()), ast.In() | ast.NotIn(), _:
            right = _through("having_symbol", right, left)
        case ast.Attribute(holder, field), _, _ if names := _strings(right):
            checked = _through("having_values", holder, ast.Constant(field), ast.Constant(names))
            left = ast.Attribute(checked, field, ast.Load())
        case (ast.Name(), ast.Eq(), ast.Attribute()) | (ast.Attribute(), ast.Eq(), ast.Name()):
            return _through("unchanged", left, right)
    checked = _through(_RELATIONS[type(relation)], left, right)
    return ast.UnaryOp(ast.Not(), checked) if type(relation) in (ast.NotIn, ast.IsNot) else checked


def _strings(node: ast.expr) -> Any:
    """Return the strings that are written out, alone or as the members of a collection."""
    parts = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return tuple(p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str))


def _gives_a_value(node: ast.AST) -> bool:
    return isinstance(node, ast.Return) and node.value is not None


def _strict(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(STRICT, ast.Load()), name, ast.Load())


def _through(check: str, *values: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(_strict(check), list(values), []), values[0])


def _refused(value: ast.expr, advice: str) -> ast.expr:
    return _through("refuse", ast.copy_location(ast.Constant(advice), value))
