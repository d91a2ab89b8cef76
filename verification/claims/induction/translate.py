"""Reading a Python function as a formula.

The function's source is evaluated on symbolic values. Only constructs with one exact meaning are
read, and no user's code runs, so nothing can be remembered or changed. Anything else is refused
with its line.
"""

import ast
import builtins
import inspect
import linecache
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from lexground.formal.multiset import Multiset
from lexground.runtime.scripts import definition_of, file_of
from lexground.verification.claims.induction import smt
from lexground.verification.claims.induction.smt import TRUE, Binder, Formulas
from lexground.verification.claims.induction.values import (
    NO_MEANING,
    Atom,
    Integer,
    Intersection,
    Listed,
    MapValue,
    MeaningValue,
    PlainObject,
    Range,
    SentenceValue,
    SymbolicValue,
    TruthValue,
    Untranslatable,
)
from lexground.verification.claims.quantifiers import assume, maps, meanings
from lexground.verification.crosscheck.code import nested
from lexground.verification.crosscheck.parts import outer_variables

Variables = Mapping[str, SymbolicValue]

_SIGNS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
}
_RELATIONS = {ast.Eq: "=", ast.LtE: "<=", ast.GtE: ">=", ast.Lt: "<", ast.Gt: ">"}
_DEEPEST = 12


class _Placed(Untranslatable):
    """A refusal that already says where it is."""


def formula_of(formulas: Formulas, function: Any, arguments: Variables) -> str:
    """Return what a predicate says of those arguments that it names. `assume` gives a premise."""
    names = inspect.signature(function, follow_wrapped=False).parameters
    value = _Reader(formulas, function, 0, premises=True).run(
        [arguments[name] for name in names], {}
    )
    if not isinstance(value, TruthValue):
        raise Untranslatable(f"{function.__name__} returns {value.noun}, not True or False")
    return value.term


def value_of(formulas: Formulas, function: Any, *arguments: SymbolicValue) -> SymbolicValue:
    """Return what a function returns."""
    return _Reader(formulas, function, 0).run(arguments, {})


class _Reader:
    """One call of one function."""

    def __init__(
        self, formulas: Formulas, function: Any, depth: int, premises: bool = False
    ) -> None:
        self._formulas, self._function = formulas, function
        self._depth, self._premises = depth, premises

    def run(self, arguments: Sequence[SymbolicValue], keywords: Variables) -> SymbolicValue:
        function = self._function
        node = _source_of(function)
        if self._depth > _DEEPEST:
            raise Untranslatable("recursion")
        with self._at(node):
            try:
                call = inspect.signature(function, follow_wrapped=False).bind(
                    *arguments, **keywords
                )
            except TypeError as error:
                raise Untranslatable(f"this call ({error})") from error
            call.apply_defaults()
            variables = {name: _lifted(value) for name, value in call.arguments.items()}
            if isinstance(node, ast.Lambda):
                return self._value(node.body, variables)
            return self._block(node.body, variables)

    @contextmanager
    def _at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        try:
            yield
        except _Placed:
            raise
        except Untranslatable as error:
            file = Path(file_of(self._function.__code__, self._function.__globals__)).name
            raise _Placed(f"{error} ({file}, line {node.lineno})") from error

    def _block(self, block: Sequence[ast.stmt], variables: Variables) -> SymbolicValue:
        """Return what is returned from here on."""
        if not block:
            raise Untranslatable("a path that returns nothing")
        first, *rest = block
        with self._at(first):
            match first:
                case ast.Return(value=ast.expr() as value):
                    return self._value(value, variables)
                case ast.Pass() | ast.Expr(value=ast.Constant()):
                    return self._block(rest, variables)
                case ast.Assign(targets=[target], value=value):
                    return self._block(
                        rest, _bound(variables, target, self._value(value, variables))
                    )
                case ast.AugAssign(target=ast.Name() as target, op=sign, value=value):
                    result = self._combined(target, sign, value, variables)
                    return self._block(rest, _bound(variables, target, result))
                case ast.If(test=test, body=body, orelse=otherwise):
                    condition = self._truth(test, variables)
                    with self._given(condition):
                        then = self._block([*body, *rest], variables)
                    with self._given(smt.negation(condition)):
                        return self._block([*otherwise, *rest], variables).unless(condition, then)
                case ast.Expr(value=ast.Call(func=function, args=[premise], keywords=[])) if (
                    self._premises and self._is(function, assume, variables)
                ):
                    condition = _formula(self._value(premise, variables))
                    with self._given(condition):
                        return TruthValue(
                            smt.implication(condition, _formula(self._block(rest, variables)))
                        )
                case ast.For() | ast.While():
                    raise Untranslatable("a loop; use all(), any(), or a map's sum over a sentence")
            raise Untranslatable(f"the statement `{ast.unparse(first).splitlines()[0]}`")

    def _value(self, node: ast.expr, variables: Variables) -> SymbolicValue:
        formulas = self._formulas
        with self._at(node):
            match node:
                case ast.Constant(value=plain):
                    return _lifted(plain)
                case ast.Name(id=name):
                    return variables[name] if name in variables else self._outer(name)
                case ast.Tuple(elts=parts) | ast.List(elts=parts):
                    return Listed(tuple(self._value(part, variables) for part in parts))
                case ast.Attribute(value=owner, attr=name):
                    return self._attribute(self._value(owner, variables), name)
                case ast.Subscript(value=owner, slice=key):
                    return self._value(owner, variables).item(formulas, self._value(key, variables))
                case ast.BinOp(left=left, op=sign, right=right):
                    return self._combined(left, sign, right, variables)
                case ast.UnaryOp(op=ast.USub(), operand=operand):
                    return Integer("0").combine(formulas, "-", self._value(operand, variables))
                case ast.UnaryOp(op=ast.Not(), operand=operand):
                    return TruthValue(smt.negation(self._truth(operand, variables)))
                case ast.BoolOp(op=connective, values=parts):
                    # Python returns an operand, which is the truth value only if each is one.
                    return TruthValue(self._connected(connective, parts, variables, strict=True))
                case ast.Compare(left=left, ops=relations, comparators=others):
                    return TruthValue(
                        self._chain(self._value(left, variables), relations, others, variables)
                    )
                case ast.IfExp(test=test, body=body, orelse=otherwise):
                    condition = self._truth(test, variables)
                    with self._given(condition):
                        then = self._value(body, variables)
                    with self._given(smt.negation(condition)):
                        return self._value(otherwise, variables).unless(condition, then)
                case ast.Call():
                    return self._call(node, variables)
            raise Untranslatable(f"`{ast.unparse(node)}`")

    def _truth(self, node: ast.expr, variables: Variables) -> str:
        if isinstance(node, ast.BoolOp):
            return self._connected(node.op, node.values, variables, strict=False)
        with self._at(node):
            return self._value(node, variables).truth(self._formulas)

    def _connected(
        self, connective: ast.boolop, parts: Sequence[ast.expr], variables: Variables, strict: bool
    ) -> str:
        first, *rest = parts
        head = _formula(self._value(first, variables)) if strict else self._truth(first, variables)
        if not rest:
            return head
        both = isinstance(connective, ast.And)
        with self._given(head if both else smt.negation(head)):
            tail = self._connected(connective, rest, variables, strict)
        return (smt.conjunction if both else smt.disjunction)([head, tail])

    def _chain(
        self,
        left: SymbolicValue,
        relations: Sequence[ast.cmpop],
        others: Sequence[ast.expr],
        variables: Variables,
    ) -> str:
        if not relations:
            return TRUE
        relation, right = relations[0], self._value(others[0], variables)
        if isinstance(relation, ast.In | ast.NotIn):
            holds = right.contains(self._formulas, left)
        elif isinstance(relation, ast.Is | ast.IsNot):
            raise Untranslatable("`is`")
        else:
            holds = left.compare(self._formulas, _RELATIONS.get(type(relation), "="), right)
        holds = smt.negation(holds) if isinstance(relation, ast.NotIn | ast.NotEq) else holds
        with self._given(holds):
            return smt.conjunction(
                [holds, self._chain(right, relations[1:], others[1:], variables)]
            )

    def _combined(
        self, left: ast.expr, sign: ast.operator, right: ast.expr, variables: Variables
    ) -> SymbolicValue:
        if type(sign) not in _SIGNS:
            raise Untranslatable(f"`{ast.unparse(ast.BinOp(left, sign, right))}`")
        first, second = self._value(left, variables), self._value(right, variables)
        return first.combine(self._formulas, _SIGNS[type(sign)], second)

    def _call(self, node: ast.Call, variables: Variables) -> SymbolicValue:
        formulas, callee = self._formulas, self._value(node.func, variables)
        plain = callee.plain if isinstance(callee, PlainObject) else None
        if not node.keywords and (built_in := self._comprehension(plain, node.args, variables)):
            return built_in
        arguments = [self._value(argument, variables) for argument in node.args]
        keywords = {str(k.arg): self._value(k.value, variables) for k in node.keywords}
        if not keywords:
            if not isinstance(callee, PlainObject):
                return callee.apply(formulas, *arguments)
            if built_in := _built_in(formulas, plain, arguments):
                return built_in
        if isinstance(plain, MethodType):
            arguments.insert(0, _lifted(plain.__self__))
            plain = plain.__func__
        if isinstance(plain, FunctionType) and plain not in (assume, maps, meanings):
            return _Reader(formulas, plain, self._depth + 1).run(arguments, keywords)
        raise Untranslatable(f"`{ast.unparse(node)}`")

    def _comprehension(
        self, function: object, arguments: Sequence[ast.expr], variables: Variables
    ) -> SymbolicValue | None:
        """Return the value of a call that takes a comprehension, if this is one."""
        match arguments:
            case [
                ast.GeneratorExp(elt=body, generators=loops)
                | ast.ListComp(elt=body, generators=loops)
            ] if function is all or function is any:
                found = [
                    (b, self._truth(body, inner)) for b, inner in self._loops(loops, variables)
                ]
                if function is all:
                    return TruthValue(smt.conjunction(b.every(holds) for b, holds in found))
                return TruthValue(smt.disjunction(b.some(holds) for b, holds in found))
            case [meet, ast.GeneratorExp(elt=body, generators=loops)] if (
                function is reduce and self._is(meet, operator.and_, variables)
            ):
                bags = [
                    (b, _meaning(self._value(body, inner)))
                    for b, inner in self._loops(loops, variables)
                ]
                self._formulas.require(smt.disjunction(binder.some(TRUE) for binder, _ in bags))
                return Intersection(bags)
            case [ast.DictComp(key=key, value=body, generators=[loop])] if function is Multiset:
                counts = [
                    (b, self._value(key, inner), self._value(body, inner))
                    for b, inner in self._loops([loop], variables)
                ]
                match counts:
                    case [(Binder(((z, "Sememe"),), guard), Atom(term), Integer(n))] if term == z:
                        count = smt.call("ite", guard, smt.call("most", n, "0"), "0")
                        return MeaningValue(lambda x: f"(let (({z} {x})) {count})")
        return None

    def _loops(
        self, loops: Sequence[ast.comprehension], variables: Variables
    ) -> Iterator[tuple[Binder, Variables]]:
        """Yield the ranges of some `for` clauses. Each is open until the next is asked for."""
        if not loops:
            yield Binder((), TRUE), variables
            return
        loop = loops[0]
        for binder, member in self._value(loop.iter, variables).members(self._formulas):
            inner = _bound(variables, loop.target, member)
            with self._formulas.within(binder):
                kept = self._connected(ast.And(), loop.ifs, inner, False) if loop.ifs else TRUE
                with self._given(kept):
                    for rest, innermost in self._loops(loops[1:], inner):
                        guard = smt.conjunction([binder.guard, kept, rest.guard])
                        yield Binder(binder.variables + rest.variables, guard), innermost

    def _attribute(self, owner: SymbolicValue, name: str) -> SymbolicValue:
        if not isinstance(owner, PlainObject):
            return owner.attribute(self._formulas, name)
        if name in owner.attributes:
            return owner.attributes[name]
        if not (owner.attributes or isinstance(owner.plain, ModuleType)):
            return owner.attribute(self._formulas, name)
        found = inspect.getattr_static(owner.plain, name, None)
        if isinstance(found, FunctionType) and name not in vars(owner.plain):
            return PlainObject(MethodType(found, owner))
        return _lifted(found)

    def _outer(self, name: str) -> SymbolicValue:
        function = self._function
        outer = vars(builtins) | outer_variables(function)
        local = (*function.__code__.co_varnames, *function.__code__.co_cellvars)
        if name in local or name not in outer:
            raise Untranslatable(f"{name}, which has no value here")
        return _lifted(outer[name])

    def _is(self, node: ast.expr, function: object, variables: Variables) -> bool:
        value = self._value(node, variables) if isinstance(node, ast.Name | ast.Attribute) else None
        return isinstance(value, PlainObject) and value.plain is function

    def _given(self, condition: str) -> Any:
        return self._formulas.within(Binder((), condition))


def _built_in(
    formulas: Formulas, function: object, arguments: Sequence[SymbolicValue]
) -> SymbolicValue | None:
    match arguments:
        case [] if function is Multiset:
            return NO_MEANING
        case [] if function is meanings:
            return Range("Map", _is_map, lambda f: MapValue(_always, f).at("a_morpheme"))
        case [Listed((Atom(w, "Morpheme"),))] if function is Multiset:
            return SentenceValue.lone(w)
        case [value] if function is bool:
            return TruthValue(value.truth(formulas))
        case [morphemes] if function is maps:

            def has(w: str) -> str:
                return morphemes.contains(formulas, Atom(w, "Morpheme"))

            return Range("Map", _is_map, lambda f: MapValue(has, f))
        case [Integer(), _, *_] if function is min or function is max:
            sign = "min" if function is min else "max"
            return reduce(lambda a, b: a.combine(formulas, sign, b), arguments)
    return None


def _is_map(term: str) -> str:
    return smt.call("is_map", term)


def _always(term: str) -> str:
    return TRUE


def _lifted(plain: Any) -> SymbolicValue:
    if isinstance(plain, SymbolicValue):
        return plain
    if type(plain) is bool:
        return TruthValue(TRUE if plain else smt.FALSE)
    if type(plain) is int:
        return Integer(smt.numeral(plain))
    return NO_MEANING if type(plain) is Multiset and not plain else PlainObject(plain)


def _bound(variables: Variables, target: ast.expr, value: SymbolicValue) -> Variables:
    match target, value:
        case ast.Name(id=name), _:
            return {**variables, name: value}
        case ast.Tuple(elts=targets), Listed(values) if len(targets) == len(values):
            for each, part in zip(targets, values, strict=True):
                variables = _bound(variables, each, part)
            return variables
    raise Untranslatable(f"assigning to `{ast.unparse(target)}`")


def _formula(value: SymbolicValue) -> str:
    if isinstance(value, TruthValue):
        return value.term
    raise Untranslatable(f"{value.noun} where True or False is needed")


def _meaning(value: SymbolicValue) -> MeaningValue:
    if isinstance(value, MeaningValue):
        return value
    raise Untranslatable(f"{value.noun} where a meaning is needed")


def _source_of(function: Any) -> ast.FunctionDef | ast.Lambda:
    """Return a function's syntax tree, if that is what its code was compiled from."""
    if not isinstance(function, FunctionType):
        raise Untranslatable(f"a {type(function).__name__} in place of a plain function")
    code = function.__code__
    source = "".join(linecache.getlines(file_of(code, function.__globals__), function.__globals__))
    node = definition_of(function)
    if node is None or code not in _compiled(source):
        raise Untranslatable(f"{function.__name__}, whose source is not at hand or has changed")
    if code.co_flags & inspect.CO_GENERATOR:
        raise Untranslatable(f"the generator {function.__name__}")
    return node


@lru_cache(maxsize=16)
def _compiled(source: str) -> list[CodeType]:
    return list(nested(compile(source, "", "exec", dont_inherit=True)))
