"""Arithmetic on several vector registers at once, for compiled code only.

LLVM vectorises a loop over memory by itself, but it stores a running total at every step, and works
through a long chain of steps one register at a time. A `Lanes` value is one long LLVM vector, which
each processor splits into registers of its own size. A number beside it stands in every lane.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, register_model

LINE_BYTES = 64
SQUARE = 8  # the side of what `transpose` moves
TAGS = 1 << 14

# Numba drops an intrinsic's first parameter, which type checkers cannot follow.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, lanes.count))  # type: ignore[no-untyped-call]


def bytes_of(registers: int) -> int:
    """Those of AVX-512, or else of AVX2. Numba's cache is keyed by the same features."""
    has_avx512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
    return registers * (64 if has_avx512 else 32)


def _zeros(size: Callable[[], int]) -> Any:
    """LLVM takes a vector apart unless its size is a power of two."""

    def typed(_: Any, like: Any) -> Any:
        lanes = Lanes(like.dtype, 8 * size() // like.dtype.bitwidth)
        return lanes(like), lambda context, *_: context.get_constant_null(lanes)

    return intrinsic(typed)


# Zeros of an array's type. AVX2 has registers for eight cache lines.
one_line, four_lines = _zeros(lambda: LINE_BYTES), _zeros(lambda: 4 * LINE_BYTES)
two_registers, four_registers = _zeros(lambda: bytes_of(2)), _zeros(lambda: bytes_of(4))


@intrinsic
def count(_: Any, lanes: Any) -> Any:
    return types.intp(lanes), lambda context, *_: context.get_constant(types.intp, lanes.count)


@intrinsic
def are_rough(_: Any, lanes: Any) -> Any:
    """Whether they are float32. Unlike an array's `itemsize`, this is known when compiling."""
    rough = lanes.dtype == types.float32
    return types.boolean(lanes), lambda context, *_: context.get_constant(types.boolean, rough)


@intrinsic
def widened(_: Any, lanes: Any) -> Any:
    """In float64."""
    wide = Lanes(types.float64, lanes.count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fpext(args[0], context.get_value_type(wide))

    return wide(lanes), generate


@intrinsic
def load(_: Any, like: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, table, args), align=4)

    return like(like, table, types.intp, types.intp), generate


@intrinsic
def store(_: Any, lanes: Any, table: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[0], _address(context, builder, table, args), align=4)

    return types.void(lanes, table, types.intp, types.intp), generate


@intrinsic
def transpose(_: Any, source: Any, rows: Any, first: Any, target: Any, column: Any) -> Any:
    """target[first + f, column + j] = source[rows[column + j], first + f], for f and j below 8."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = context.get_value_type(Lanes(source.dtype, SQUARE))(None)
        places = ir.VectorType(ir.IntType(32), SQUARE)
        steps, half = [args[2].type(k) for k in range(SQUARE)], SQUARE // 2

        def line(table: Any, array: Any, *at: Any) -> Any:
            return _address(context, builder, table, (vector, array, *at))

        listed = context.make_array(rows)(context, builder, args[1]).data
        points = (builder.load(builder.gep(listed, [builder.add(args[4], k)])) for k in steps)
        lines = [builder.load(line(source, args[0], p, args[2]), align=4) for p in points]
        zips = [
            places([k // 2 + k % 2 * SQUARE + start for k in range(SQUARE)]) for start in (0, half)
        ]
        for _ in range(half.bit_length()):  # so many perfect shuffles are a transposition
            pairs = zip(lines[:half], lines[half:], strict=True)
            lines = [builder.shuffle_vector(a, b, order) for a, b in pairs for order in zips]
        for k, values in zip(steps, lines, strict=True):
            builder.store(values, line(target, args[3], builder.add(args[2], k), args[4]), align=4)

    return types.void(source, rows, types.intp, target, types.intp), generate


def _address(context: Any, builder: Any, table: Any, args: Any) -> Any:
    array = context.make_array(table)(context, builder, args[1])
    entry = cgutils.get_item_pointer(context, builder, table, array, args[2:])
    return builder.bitcast(entry, args[0].type.as_pointer())


def _lanewise(operation: Callable[..., Any], *operands: Any) -> Any:
    """The signature and the code of an operation on LLVM vectors."""
    lanes = next(operand for operand in operands if isinstance(operand, Lanes))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(lanes)
        vectors = (arg if arg.type == vector else spread(builder, arg, vector) for arg in args)
        return operation(builder, *vectors)

    return lanes(*(lanes if operand == lanes else lanes.dtype for operand in operands)), generate


def spread(builder: Any, number: Any, vector: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(vector(None), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, vector.count)(None))


def builtin(name: str) -> Callable[..., Any]:
    def call(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        signature = ir.FunctionType(vector, [vector] * len(args))
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), args
        )

    return call


def _choice(relation: str) -> Callable[..., Any]:
    """The second operand unless the first is better, so that nan there stays nan."""
    return lambda builder, a, b: _if(relation)(builder, a, b, a, b)


def _if(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b, *then: builder.select(builder.fcmp_ordered(relation, a, b), *then)


def bits_of(builder: Any, value: Any) -> Any:
    size = 64 if value.type.element == ir.DoubleType() else 32
    return builder.bitcast(value, ir.VectorType(ir.IntType(size), value.type.count))


def _tagged(builder: Any, value: Any, tags: Any) -> Any:
    """Replace the lowest bits by those of `tags`, so that a maximum tells where it came from."""
    bits = bits_of(builder, value)
    cleared = builder.and_(bits, bits.type(-TAGS))
    return builder.bitcast(builder.or_(cleared, bits_of(builder, tags)), value.type)


def _largest(builder: Any, value: Any) -> Any:
    """In a vector of one lane."""
    while (half := value.type.count // 2) > 0:
        places = ir.VectorType(ir.IntType(32), half)
        low, high = (places(list(range(start, start + half))) for start in (0, half))
        value = _choice(">")(
            builder, *(builder.shuffle_vector(value, value, p) for p in (low, high))
        )
    return value


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(_largest(builder, args[0]), ir.IntType(32)(0))

    return lanes.dtype(lanes), generate


@intrinsic
def tag_of_largest(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.extract_element(
            bits_of(builder, _largest(builder, args[0])), ir.IntType(32)(0)
        )
        return builder.zext(
            builder.and_(bits, bits.type(TAGS - 1)), context.get_value_type(types.intp)
        )

    return types.intp(lanes), generate


add = intrinsic(lambda _, a, b: _lanewise(ir.IRBuilder.fadd, a, b))
subtract = intrinsic(lambda _, a, b: _lanewise(ir.IRBuilder.fsub, a, b))
multiply = intrinsic(lambda _, a, b: _lanewise(ir.IRBuilder.fmul, a, b))
multiply_add = intrinsic(lambda _, a, b, c: _lanewise(builtin("fmuladd"), a, b, c))
absolute = intrinsic(lambda _, a: _lanewise(builtin("fabs"), a))
if_less = intrinsic(lambda _, a, b, then, other: _lanewise(_if("<"), a, b, then, other))
if_equal = intrinsic(lambda _, a, b, then, other: _lanewise(_if("=="), a, b, then, other))
maximum = intrinsic(lambda _, a, b: _lanewise(_choice(">"), a, b))
minimum = intrinsic(lambda _, a, b: _lanewise(_choice("<"), a, b))
divide = intrinsic(lambda _, a, b: _lanewise(ir.IRBuilder.fdiv, a, b))
tagged = intrinsic(lambda _, a, tags: _lanewise(_tagged, a, tags))
