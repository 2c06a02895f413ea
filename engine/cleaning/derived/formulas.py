"""Reads and evaluates a formula of tags.

A formula is never run as code. Its text is parsed to a tree, and a tree that holds anything but numbers, tags and the
operations listed here is refused, whether it was typed or came in a plant file.
"""

import ast
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.cleaning.derived.arithmetic import Bounded, calculate
from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.domain.measurements.tags import Formula, Tag
from engine.domain.quantities.tag_units import unit_of

MOST_TERMS = 200  # numbers, tags and signs; far more than anyone types, and few enough to walk by recursion
FUNCTIONS: dict[str, np.ufunc] = {
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "ln": np.log,
    "log10": np.log10,
}
_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_SIGNS = {sign: sign for sign in ("**", *"+-*/(),")} | dict(zip("×÷−（），", "*/-(),", strict=True)) | {"^": "**"}
_TERM = re.compile(
    rf"(?P<sign>{'|'.join(map(re.escape, _SIGNS))})"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
    rf"|(?P<function>{'|'.join(FUNCTIONS)})(?=\s*[(（])"
    r'|\[(?P<bracketed>[^\]]+)\]|"(?P<quoted>[^"]+)"|(?P<word>\w+)',
    re.IGNORECASE,
)
_PART = re.compile(r"\bx([0-9]{1,3})\b")


def read_formula(text: str, names: Sequence[str], find_tag: Callable[[str], Tag]) -> Formula:
    """Read a typed formula. The tags' `names` need no brackets, even if they hold spaces or signs."""
    parts: list[Tag] = []
    terms = []
    for term in _terms(" ".join(text.split()), names, find_tag):
        if isinstance(term, Tag) and term not in parts:
            parts.append(term)
        terms.append(f"x{parts.index(term)}" if isinstance(term, Tag) else term)
        if len(terms) > MOST_TERMS:
            raise ClearwellError(tr("A formula can have up to {count} numbers, tags and signs.", count=MOST_TERMS))
    if not parts:
        raise ClearwellError(tr("A formula needs at least one tag, as in [COD] / [TN]."))
    tree = _parse(" ".join(terms))
    _evaluate(tree, [Bounded.constant(1, 0)] * len(parts))
    _require_like_units(tree, parts)
    return Formula(ast.unparse(tree), tuple(part.id for part in parts), tuple(str(unit_of(part)) for part in parts))


def evaluate_formula(formula: Formula, parts: Sequence[Bounded]) -> Bounded:
    return _evaluate(_parse(formula.text), parts)


def write_formula(formula: Formula, names: Sequence[str]) -> str:
    """Write a formula with its tags' names, as it could be typed."""
    return _PART.sub(lambda found: written_name(names[int(found[1])]), formula.text.replace("**", "^"))


def written_name(name: str) -> str:
    """Enclose a tag's name, so that nothing in it is taken for arithmetic."""
    return f'"{name}"' if "]" in name else f"[{name}]"


def _terms(text: str, names: Sequence[str], find_tag: Callable[[str], Tag]) -> Iterator[str | Tag]:
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    named = re.compile(rf"(?:{longest_first})(?![\w.])", re.IGNORECASE)
    while text := text.lstrip():
        term, name = _TERM.match(text), named.match(text) if names else None
        is_arithmetic = term and term.lastgroup in ("number", "function") and not (name and name.end() > term.end())
        if name and not is_arithmetic:
            yield find_tag(name[0])
            term = name
        elif term is None:
            raise ClearwellError(tr('The formula cannot be read from "{rest}" on.', rest=text[:20]) + f" {_syntax()}")
        elif term["sign"] or term["function"]:
            yield _SIGNS.get(term[0], term[0].lower())
        elif term["number"]:
            yield repr(float(term[0])).removesuffix(".0")
        else:
            yield find_tag(term["bracketed"] or term["quoted"] or term["word"])
        text = text[term.end() :]


def _parse(text: str) -> ast.expr:
    try:
        if len(text) <= 30 * MOST_TERMS:
            tree = ast.parse(text, mode="eval").body
            if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) <= MOST_TERMS:
                return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    raise _malformed()


def _evaluate(node: ast.expr, parts: Sequence[Bounded]) -> Bounded:
    match node:
        case ast.Constant(int(number) | float(number)) if abs(number) <= np.finfo(float).max.item():
            return Bounded.constant(number, len(parts[0].value))
        case ast.Name(name) if (found := _PART.fullmatch(name)) and int(found[1]) < len(parts):
            return parts[int(found[1])]
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            operation, operands = _OPERATORS[type(operator)], [left, right]
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            operation, operands = _OPERATORS[type(operator)], [operand]
        case ast.Call(ast.Name(name), operands, []) if name in FUNCTIONS and FUNCTIONS[name].nin == len(operands):
            operation = FUNCTIONS[name]
        case _:
            raise _malformed()
    return calculate(operation, *(_evaluate(operand, parts) for operand in operands))


def _require_like_units(tree: ast.expr, parts: Sequence[Tag]) -> None:
    """Refuse to add or subtract tags in different units, as a formula takes each tag's numbers as they are."""

    def added(node: ast.AST) -> list[Tag]:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            return added(node.left) + added(node.right)
        found = _PART.fullmatch(node.id) if isinstance(node, ast.Name) else None
        return [parts[int(found[1])]] if found else []

    for node in ast.walk(tree):
        terms = [(tag, unit_of(tag)) for tag in added(node) if tag.unit]
        for tag, unit in terms[1:]:
            if not unit.converts_to(terms[0][1]) or unit.convert(1.0, terms[0][1]) != 1:
                raise ClearwellError(
                    tr(
                        "{one} and {other} are in different units. Multiply one by its factor, or use a sum.",
                        one=terms[0][0].label,
                        other=tag.label,
                    )
                )


def _malformed() -> ClearwellError:
    return ClearwellError(f"{tr('The formula is incomplete, or a sign or a bracket is out of place.')} {_syntax()}")


def _syntax() -> str:
    return tr("Use tags, numbers, + - * / ^, brackets and {functions}.", functions=", ".join(FUNCTIONS))
