"""What each symbol of one statement means."""

import re
from dataclasses import dataclass, field, replace

from kernelproof.changeable import Changeable
from kernelproof.errors import FormulaError
from kernelproof.formula import names, tree
from kernelproof.formula.domain import Domain
from kernelproof.latex.meaning import values
from kernelproof.latex.meaning.inputs import Role
from kernelproof.latex.meaning.values import Value
from kernelproof.latex.shape.layout import spelling, split
from kernelproof.latex.shape.source import refusal
from kernelproof.latex.shape.statement import Definition
from kernelproof.latex.shape.syntax import Key, Symbol


@dataclass
class Scope(Changeable):
    domain: Domain | None
    vectors: bool  # whether the inputs may have several coordinates
    declared: dict[str, str]  # what the assumptions make of a name: "number", "vector", "psd", ...
    roles: list[Role] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    dimensions: dict[str, str] = field(default_factory=dict)  # as d is n
    standalone: frozenset[Key] = frozenset()  # the symbols that occur before no bracket
    has_pi_in_wave: bool = False  # as cos(2 pi f t) has

    # What holds at the place that is being read.
    bound: dict[Key, Value] = field(default_factory=dict)  # a definition's arguments
    indexes: dict[str, int | None] = field(default_factory=dict)  # None: it runs over coordinates
    per_coordinate: bool = False  # inside a norm or an inner product

    # What has been found.
    kinds: dict[str, str] = field(default_factory=dict)  # of each parameter and unknown
    inverted: set[str] = field(default_factory=set)
    expanded: set[Definition] = field(default_factory=set)
    spellings: dict[str, Symbol] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)  # as ell_i is ell
    notes: dict[str, None] = field(default_factory=dict)
    notation: set[str] = field(default_factory=set)  # "column", "row", "vector" and "dot"

    def note(self, text: str) -> None:
        self.notes[text] = None

    def definition_of(self, symbol: Symbol, is_called: bool = False) -> Definition | None:
        """Bold type only counts where it tells h from its length, h."""
        found = [
            definition
            for definition in self.definitions
            if definition.name.key == symbol.key and bool(definition.arguments) == is_called
        ]
        alike = [definition for definition in found if definition.name.bold == symbol.bold]
        if len(alike) > 1:
            raise refusal(f"{symbol} is defined twice", alike[1].name)
        has_role = any(role.symbol.key == symbol.key for role in self.roles)
        return next(iter(alike or ([] if has_role else found)), None)

    def is_parameter(self, symbol: Symbol) -> bool:
        is_taken = symbol.key in self.bound or self.definition_of(symbol) or self.point(symbol)
        return not is_taken and str(symbol) not in ("pi", "e", *self.dimensions, *self.indexes)

    def is_number(self, symbol: Symbol) -> bool:
        """Whether an assumption, or another place in the formula, shows that it is no function."""
        return self.declared.get(self.name_of(symbol)) == "number" or symbol.key in self.standalone

    def name_of(self, symbol: Symbol) -> str:
        r"""\sigma_f is sigma_f."""
        letter = symbol.text.removeprefix("var") if symbol.kind == "letter" else symbol.text
        lowered = re.sub("[,/.]", "_", symbol.subscript.replace("∞", "inf"))
        tag = symbol.tag.strip("()").replace("*", "star")
        name = "_".join(filter(None, [letter, symbol.accent, lowered, tag]))
        short = name.replace("_", "")
        return short if short in self.declared and name not in self.declared else name

    def point(self, symbol: Symbol) -> Value | None:
        """An input, a lag or a distance, or a coordinate of one."""
        for role in self.roles:
            if symbol.key == role.symbol.key:
                return self._whole(role, symbol)
        if self.name_of(symbol) in self.declared:
            return None
        for role in self.roles:
            if role.plain != "distance" and (found := self._coordinate(role, symbol)):
                return found
        for role in self.roles:
            if replace(symbol, primes=symbol.primes - 1).key == role.symbol.key:
                self.notation.add("vector")
                return replace(self._whole(role, symbol), shape="row")
        return None

    def _whole(self, role: Role, symbol: Symbol) -> Value:
        size = self.domain.dimension if self.domain else None
        space, time = (f"[0:{size - 1}]", f"[{size - 1}]") if size else ("[:-1]", "[-1]")
        if role.part and size == 1:
            raise refusal("space and time need a domain with two or more coordinates", symbol)
        part = {"space": space, "time": time, "": ""}[role.part]
        shape: values.Shape = "scalar" if role.part == "time" else "column"
        x, z = (Value(name + part, shape=shape, varies=True, signed=True) for name in "xz")
        self.notation |= {"vector"} if symbol.bold or role.symbol.bold or role.part else set()
        if role.plain == "lag" and role.symbol.bold and not symbol.bold and size == 1:
            raise refusal(f"{symbol} may be the lag or its length; write it in bold", symbol)
        if role.plain in ("x", "z"):
            return x if role.plain == "x" else z
        value = values.difference(x, z)
        value = values.applied("norm", value) if role.plain == "distance" else value
        if role.plain == "distance" and symbol.text not in ("r", "h"):
            self.require_flat(symbol)
        self.note(f"{role.symbol} is the {role.plain} {value.text}.")
        return value

    def require_flat(self, distance: Symbol) -> None:
        if "sphere" in str(self.domain):
            cause = (
                f"{distance} may be the angle or the straight distance, or a cosine; "
                r"define it as \arccos(x^\top y), \|x - y\| or x^\top y"
            )
            raise refusal(cause, distance)

    def _coordinate(self, role: Role, symbol: Symbol) -> Value | None:
        own = role.symbol
        if symbol.key[:3] != own.key[:3]:
            return None
        if symbol.subscript == own.subscript and not own.tag:
            label = symbol.tag[1:-1]
        elif symbol.tag != own.tag:
            return None
        elif symbol.subscript.startswith(own.subscript):
            label = symbol.subscript.removeprefix(own.subscript).removeprefix(",")
            label = "" if label.isdigit() and own.subscript.isdigit() else label
        else:
            label = symbol.subscript.removesuffix(own.subscript).removesuffix(",")
            label = label if label in self.indexes else ""
        if label in self.indexes and label in (r.symbol.subscript for r in self.roles):
            raise refusal(f"{label} names both an input and the index of a sum", symbol)
        if not self.is_position(label):
            return None
        return self.selected(self._whole(role, symbol), label)

    def is_position(self, label: str) -> bool:
        return label in self.indexes or self._positions(label) is not None

    def _positions(self, label: str) -> str | None:
        """The plain index for 1, for 1,3, for 2,...,n-1 and the like."""
        is_open = self.domain is not None and self.domain.dimension is None
        last = [d for d, n in self.dimensions.items() if n == "n"] or ["n"] * is_open
        found = []
        for item in label.replace(",…,", ",").split(","):
            letter, _, back = item.partition("-")
            if re.fullmatch("[1-9][0-9]{0,3}", item):
                found.append(int(item) - 1)
            elif letter in last and re.fullmatch("[0-9]{0,3}", back):
                found.append(-1 - int(back or 0))
            else:
                return None
        if "…" in label:
            return f"{found[0]}:{found[1] + 1 or ''}" if len(found) == 2 else None
        return str(found if len(found) > 1 else found[0])

    def selected(self, vector: Value, label: str) -> Value:
        """One coordinate, or several, counted from 1."""
        self.notation.add("vector")
        if label in self.indexes and self.indexes[label] is None:
            used = {label, *[values.on_input(label)] * vector.varies}
            return replace(vector, shape="scalar", indexes=vector.indexes | used)
        text = f"{vector.at(values.ATOM)}[{self._positions(str(self.indexes.get(label, label)))}]"
        shape = vector.shape if "," in label else "scalar"
        return replace(vector, text=text, binding=values.ATOM, shape=shape)

    def constant(self, symbol: Symbol) -> Value:
        """Anything but an input or a defined name."""
        text = str(symbol)
        if self.indexes.get(text) is not None:
            return Value(str(self.indexes[text]))
        if text in self.indexes:
            raise refusal(f"the index {text} can only be a subscript", symbol)
        if text in ("pi", "e") and not symbol.bold:
            return Value(text)
        if text in self.dimensions or text == "n":
            return self._dimension(symbol)
        lowered = tuple(
            token._replace(text=str(self.indexes.get(token.text) or token.text))
            for token in symbol.script
        )
        symbol = replace(symbol, script=lowered)
        *stem, last = split(lowered, ",")
        if symbol.tag[1:-1] in self.indexes:
            return self._entry(symbol, replace(symbol, tag=""), symbol.tag[1:-1])
        if spelling(last) in self.indexes:
            script = tuple(token for part in stem for token in part)
            return self._entry(symbol, replace(symbol, script=script), spelling(last))
        name = self.renamed.get(self.name_of(symbol))
        if name:
            return Value(name)
        kind = self.declared.get(self.name_of(symbol))
        if self.vectors and (kind == "vector" or (symbol.bold and kind is None)):
            return Value(self.register(symbol, "vector"), shape="column", signed=True)
        name = self.register(symbol, "number")
        is_capital = name[0].isupper() and kind != "number"
        return Value(name, capitals=frozenset([name] * is_capital))

    def _entry(self, written: Symbol, vector: Symbol, index: str) -> Value:
        self.notation.add("vector")
        name = self.register(vector, "vector" if self.vectors else "number")
        self.renamed[self.name_of(written)] = name
        return self.selected(Value(name), index)

    def _dimension(self, symbol: Symbol) -> Value:
        text = str(symbol)
        if text not in self.dimensions:
            if self.dimensions or not self.domain or self.domain.dimension:
                raise refusal(
                    "n may be the dimension or a parameter; give a domain such as R^n for the "
                    "first, or use another letter",
                    symbol,
                )
            self.note("n is the dimension.")
        elif text != self.dimensions[text]:
            self.note(f"{text} is {self.dimensions[text]}, where n is the dimension.")
        meaning = self.dimensions.get(text, "n")
        return Value(meaning, values.ATOM if meaning == "n" else values.SUM)

    def register(self, symbol: Symbol, kind: str) -> str:
        """The plain name of a parameter or an unknown, which keeps one meaning throughout."""
        name = self.name_of(symbol)
        if name not in self.declared:
            self._require_parameter(symbol, name, kind)
        earlier = self.spellings.setdefault(name, symbol)
        if earlier.key != symbol.key:
            raise refusal(f"{earlier} and {symbol} would both be called {name}", symbol)
        if self.kinds.setdefault(name, kind) != kind:
            was = self.kinds[name]
            raise refusal(f"{symbol} is used as a {was} too; give each use its own letter", symbol)
        return name

    def _require_parameter(self, symbol: Symbol, name: str, kind: str) -> None:
        points = [role.symbol for role in self.roles if role.plain in ("x", "z")]
        labels = [point.subscript or str(point) for point in points]
        twins = {s.subscript for s in self.spellings.values() if s.text == symbol.text}
        if symbol.text in ("x", "y", "z") or (symbol.subscript in ("i", "j") and points):
            named = " and ".join(map(str, points)) or "not named"
            raise refusal(f"the inputs are {named}, so {symbol} is unclear", symbol)
        if symbol.primes or (labels and set(labels) <= twins | {symbol.subscript}):
            raise refusal(f"{symbol} seems to depend on an input; write it as a function", symbol)
        if any(token.text in self.indexes for token in symbol.script):
            raise refusal("an index must be the whole subscript, or its last part", symbol)
        if name in ("i", "j"):
            raise refusal(f"{name} may be the imaginary unit, but formulas are real", symbol)
        if name == "I" and kind == "number":
            raise refusal("I may be the identity matrix or a parameter; rename it", symbol)
        try:
            is_free = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and (
                kind != "number" or isinstance(names.value_of_name(name), tree.Param)
            )
        except FormulaError:
            is_free = False
        if not is_free:
            raise refusal(f"{symbol} cannot be the name of a parameter", symbol)
