"""Functions: named ones, letters such as K_nu, and those that are defined or left unknown."""

import re
from dataclasses import replace

from kernelproof.formula.inputs import REDUCTIONS
from kernelproof.latex.meaning import cases, values
from kernelproof.latex.meaning.calls import BESSEL, VECTOR_VALUED, script_of, with_calls
from kernelproof.latex.meaning.reader import Reader
from kernelproof.latex.meaning.scope import Scope
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.layout import spelling
from kernelproof.latex.shape.parser import parse
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.syntax import Node, Symbol, base_of, symbols, walk
from kernelproof.latex.shape.vocabulary import INVERTIBLE, RECIPROCALS


def call(reader: Reader, node: Node) -> Value:
    scope, (name, *arguments) = reader.scope, node.parts
    if isinstance(name, Symbol) and (definition := scope.definition_of(name, is_called=True)):
        if len(arguments) != len(definition.arguments):
            raise refusal(f"{name} is defined with {len(definition.arguments)} argument(s)", name)
        return reader.expanded(definition, [reader.value(argument) for argument in arguments])
    is_set = bool(name.script) and name.script[0].is_a("[", "(", r"\{")
    if not isinstance(name, Symbol) or (name.text in ("I", "chi") and is_set):
        return _indicator(reader, name, arguments)
    if cases.is_condition(arguments[0]) and name.text in ("I", "chi", "delta"):
        return _indicator(reader, name, arguments)
    if str(name) in ("delta", "delta_0") and len(arguments) <= 2:
        scope.note("delta is Kronecker's: 1 where its argument is 0 or its two are equal, else 0.")
        left, right, *_ = [*map(reader.value, arguments), values.ZERO]
        return cases.are_equal(reader, left, right)
    if len(arguments) == 2 and str(name) in ("d", "r", "dist"):
        scope.require_flat(name)
        scope.note(f"{name}(u, v) is the Euclidean distance.")
        scope.notation.add("dot")
        return values.applied("norm", values.difference(*map(reader.value, arguments)))
    if len(arguments) == 2 and str(name) == "B":
        return values.applied("beta", *map(reader.entry, arguments))
    if len(arguments) == 2 and name.text in ("k", "K", "kappa") and not name.primes:
        listed = [reader.value(argument) for argument in arguments]
        return _unknown(reader, name, "kernel", listed)
    if len(arguments) == 1 and (special := _special(reader, name, arguments[0])):
        return special
    if len(arguments) == 1 and not name.primes and not cases.is_condition(arguments[0]):
        argument = reader.value(arguments[0])
        if argument.text in ("x", "z") or name.text == "f":
            return _unknown(reader, name, "function", [argument])
    raise refusal(f"the function {name} is not known; define it after a comma", name)


def _indicator(reader: Reader, name: Node, arguments: list[Node]) -> Value:
    if base_of(name).text not in ("1", "I", "chi", "delta") or len(arguments) > 1:
        raise refusal("this is not understood as an indicator", name)
    if not name.script:
        return cases.indicator(reader, arguments[0])
    if cases.is_condition(test := script_of(name)):
        return cases.indicator(reader, test)
    return cases.indicator(reader, cases.membership(arguments[0], name))


def _special(reader: Reader, name: Symbol, argument: Node) -> Value | None:
    if str(name) == "Gamma":
        return values.applied("gamma", reader.entry(argument))
    if not name.script or name.primes or name.accent:
        return None
    if name.text == "J" and str(argument) == "theta":
        raise refusal(
            f"{name} may be Bessel's function or the arc-cosine kernel's; define it", name
        )
    if name.text in BESSEL and not name.tag:
        is_word = len(name.script) > 1 and all(t.kind == "letter" for t in name.script)
        is_label = (
            re.fullmatch("[ht]|(?![DHN])[A-Z]", name.subscript) or name.script[0].kind == "name"
        )
        if (is_word or is_label) and not reader.scope.is_number(
            replace(name, text=name.subscript, script=())
        ):
            raise refusal(f"{name} may not be Bessel's function; define it after a comma", name)
        order = reader.entry(parse(name.script, name))
        return values.applied(BESSEL[name.text], order, reader.entry(argument))
    inside = reader.entry(argument) if name.text in ("P", "C") else None
    if inside and inside.text.startswith(("dot(", "cos(")):
        order = reader.entry(parse(name.script, name))
        if name.text == "P" and not name.tag:
            return values.applied("legendre", order, inside)
        if name.text == "C" and name.tag.startswith("("):
            index = name.tag[1:-1]
            kind = "number" if index.isdigit() else "letter"
            node = (Node if index.isdigit() else Symbol)(kind, name.column, text=index)
            return values.applied("gegenbauer", order, reader.entry(node), inside)
    return None


def _unknown(reader: Reader, name: Symbol, kind: str, arguments: list[Value]) -> Value:
    if kind == "function" and (name.bold or reader.scope.per_coordinate):
        raise refusal(VECTOR_VALUED, name)
    if any(argument.indexes for argument in arguments) or any(
        token.text in reader.scope.indexes for token in name.script
    ):
        raise refusal(f"an unknown {kind} cannot use the index of a sum", name)
    return replace(values.applied(reader.scope.register(name, kind), *arguments), shape="scalar")


def function(reader: Reader, node: Node) -> Value:
    name = node.text
    if name in REDUCTIONS and not node.marks:
        with reader.scope.changed(per_coordinate=True):
            vectors = [reader.value(part) for part in node.parts]
        if any(vector.indexes for vector in vectors):
            raise refusal(f"{name} cannot use the index of a sum around it", node)
        reader.scope.notation.add("vector")
        return values.applied(name, *vectors)
    if node.kind == "bare":
        _require_clear_end(reader, node)
    arguments = [reader.entry(part) for part in node.parts]
    is_angle = name in INVERTIBLE and str(node.parts[0]) == "theta"
    if is_angle and not arguments[0].varies and "theta" not in reader.scope.declared:
        raise refusal("theta may be the angle between the inputs; define it", node.parts[0])
    is_cosine = name in ("acos", "asin") and str(node.parts[0]) in ("t", "u", "rho", "xi")
    if is_cosine and arguments[0].text == "norm(x - z)" and not reader.scope.definitions:
        cause = f"{node.parts[0]} may be the distance or an inner product; define it after a comma"
        raise refusal(cause, node.parts[0])
    if name == "sinc":
        _note_sinc(reader.scope, node)
    if node.marks:
        if name not in INVERTIBLE:
            raise refusal(f"{name}^{{-1}} may be an inverse or a reciprocal; write it out", node)
        name = "a" + name
    if name in RECIPROCALS:
        if name == "cot":
            return values.quotient(*(values.applied(f, *arguments) for f in ("cos", "sin")))
        return values.quotient(values.ONE, values.applied(RECIPROCALS[name], *arguments))
    value = values.applied(name, *arguments)
    if node.script and spelling(node.script) != "e":
        return values.quotient(value, values.applied("log", reader.entry(parse(node.script, node))))
    return value


def _note_sinc(scope: Scope, node: Node) -> None:
    """Signal processing, which has whole lags and waves cos(2 pi f t), puts a pi inside sinc."""
    is_of_signals = scope.has_pi_in_wave or (scope.domain and scope.domain.integer)
    if is_of_signals and not any(str(symbol) == "pi" for symbol in symbols(node)):
        cause = r"sinc(t) may be sin(t)/t or sin(\pi t)/(\pi t); write the one that is meant"
        raise refusal(cause, node)
    scope.note("sinc(t) is sin(t)/t. For sin(pi*t)/(pi*t), put pi in its argument.")


def _require_clear_end(reader: Reader, node: Node) -> None:
    r"""\cos\omega\tau is one cosine, but \sin x\,(1 + y) and \log 2\,r may end sooner."""
    argument = node.parts[0].parts[0] if node.parts[0].marks == ("-",) else node.parts[0]
    if argument.kind != "product":
        return
    marks, factors = with_calls(reader.scope, argument)
    for place, factor in enumerate(factors[1:], 1):
        before = reader.value(factors[place - 1]) if factors[place - 1].kind != "number" else None
        has_input = any(reader.value(earlier).varies for earlier in factors[:place])
        is_letter = isinstance(base_of(factor), Symbol) and str(base_of(factor)) != "e"
        is_lag = not has_input and factor.kind in ("fence", "frac")
        is_large = any(part.kind in ("function", "bare", "cases") for part in walk(factor))
        ends_log = node.text == "log" and not (before and before.varies)
        if marks[place] == "space" or is_large or ends_log or not (is_letter or is_lag):
            cause = (
                f"use brackets to show whether this is inside {node.text}(...) or a factor of it"
            )
            raise refusal(cause, factor)
