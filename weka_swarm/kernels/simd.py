"""256-bit vectors for numba: 4 float64, or 8 words, each a float32, an int32 or a pair of int16.

numba's loop vectoriser cannot keep a block of sums in registers, which is where a distance kernel gets its
speed. LLVM turns these vectors into whatever the processor has (AVX, pairs of SSE or NEON registers).
Offsets count elements from the start of a contiguous array, whatever its shape. Like indices, they are
checked only with NUMBA_BOUNDSCHECK=1.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Any = extending.intrinsic  # its type hints count the typing context as a caller's argument
_INT = ir.IntType(32)
_config: Any = config  # its settings appear only at run time
_CACHE_LINE = 64  # bytes


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def aligned_empty(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that begins at a cache line, so that no vector of it lies across two."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    address = ctypes.addressof(
        ctypes.c_char.from_buffer(memory.data)
    )  # numpy's own ways take ten times as long
    return np.ndarray(shape, dtype, memory, -address % _CACHE_LINE)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 256 // dtype.bitwidth
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _define_arithmetic(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    lower_builtin(symbol, Vector, Vector)(lambda _, builder, __, args: getattr(builder, instruction)(*args))


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
_define_arithmetic(operator.truediv, "fdiv")


def address_of(
    context: Any, builder: Any, kind: Any, array: Any, offset: Any, target: Any, count: Any
) -> Any:
    """A pointer to `target`, for reading or writing `count` of the array's elements. None skips the check."""
    if not isinstance(kind, types.CPointer):
        fields = context.make_array(kind)(context, builder, array)
        if _config.BOUNDSCHECK and count is not None:
            count = offset.type(count) if isinstance(count, int) else count
            last = builder.add(offset, builder.sub(count, count.type(1)))
            for index in (offset, last):
                cgutils.do_boundscheck(context, builder, index, fields.nitems)
        array = fields.data
    return builder.bitcast(builder.gep(array, [offset]), target.as_pointer())


def address(context: Any, builder: Any, signature: Any, args: Any, target: Any) -> Any:
    """Of a whole `target`, for an intrinsic whose first arguments are an array and an offset."""
    kind, offset = signature.args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    count = context.get_abi_sizeof(target) * 8 // kind.dtype.bitwidth
    return address_of(context, builder, kind, args[0], offset, target, count)


def shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes))


def splat(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, lanes), None), value, _INT(0))
    return shuffle(builder, first, first, [0] * lanes)


def _call(builder: Any, name: str, args: Any) -> Any:
    vector = args[0].type
    suffix = "v8f32" if vector.count == 8 else "v4f64"
    signature = ir.FunctionType(vector, [vector] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"{name}.{suffix}"), args)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(address(context, builder, signature, args, vector), align=4)

    return Vector(array.dtype)(array, offset), emit


@intrinsic
def load_some(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """The first `count` lanes of float64, and zeros. It touches no memory beyond them."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        lanes = ir.Constant(ir.VectorType(args[2].type, 4), list(range(4)))
        mask = builder.icmp_signed("<", lanes, splat(builder, args[2], 4))
        count = builder.select(builder.icmp_signed("<", args[2], args[2].type(4)), args[2], args[2].type(4))
        pointer = address_of(context, builder, array, args[0], args[1], vector, count)
        operands = [pointer, _INT(8), mask, ir.Constant(vector, None)]
        kind = ir.FunctionType(vector, [operand.type for operand in operands])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.masked.load.v4f64.p0"), operands
        )

    return Vector(types.float64)(array, types.int64, types.int64), emit


@intrinsic
def broadcast(_: Any, array: Any, offset: Any) -> Any:
    """One element of the array in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        value = builder.load(address(context, builder, signature, args, vector.element))
        return splat(builder, value, vector.count)

    return Vector(array.dtype)(array, offset), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the lanes' bits, whatever the array's type."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], address(context, builder, signature, args, args[2].type), align=4)

    return types.void(array, offset, vector), emit


@intrinsic
def as_read_only(_: Any, array: Any) -> Any:
    """The array with the type of a read-only one, so that one compiled helper takes both."""
    return array.copy(readonly=True)(array), lambda _, builder, __, args: args[0]


def _vector_at(context: Any, builder: Any, kind: Any, data: Any, length: Any) -> Any:
    array, size = context.make_array(kind)(context, builder), length.type(kind.dtype.bitwidth // 8)
    context.populate_array(array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


@intrinsic
def line_of(_: Any, matrix: Any, line: Any) -> Any:
    """The elements from that line on, as a pointer; to check bounds, as an array. Every kind of matrix gives
    the same type, and so one compiled helper serves them all. A vector is its own line 0."""
    kind = types.Array(matrix.dtype, 1, "C") if _config.BOUNDSCHECK else types.CPointer(matrix.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(matrix)(context, builder, args[0])
        offset = builder.mul(args[1], builder.extract_value(array.shape, matrix.ndim - 1))
        data = builder.gep(array.data, [offset])
        if not _config.BOUNDSCHECK:
            return data
        cgutils.do_boundscheck(context, builder, offset, builder.add(array.nitems, offset.type(1)))
        return _vector_at(context, builder, kind, data, builder.sub(array.nitems, offset))

    return kind(matrix, types.int64), emit


@intrinsic(prefer_literal=True)
def stack_array(_: Any, length: Any, dtype: Any) -> Any:
    """Scratch space of a small, constant length. It lasts until the function that asks for it returns."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(context.get_data_type(kind.dtype), length.literal_value)
        data.align = 32
        return _vector_at(context, builder, kind, data, ir.IntType(64)(length.literal_value))

    return kind(length, dtype), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Only a hint, so the offset may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = address_of(context, builder, array, args[0], args[1], ir.IntType(8), None)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.int64), emit


@intrinsic
def short_loop(_: Any) -> Any:
    """Keeps LLVM from unrolling the enclosing loop, whose few turns would not repay the set-up."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))

    return types.void(), emit


@intrinsic
def lanes_not_below(_: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a < b does not hold."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = builder.bitcast(builder.fcmp_unordered(">=", *args), ir.IntType(a.lanes))
        return builder.zext(lanes, ir.IntType(64))

    return types.int64(a, b), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def doubles(_: Any, value: Any) -> Any:
    """The value in 4 float64 lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return splat(builder, context.cast(builder, args[0], value, types.float64), 4)

    return Vector(types.float64)(value), emit


@intrinsic
def four(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.Constant(context.get_value_type(signature.return_type), None)
        for lane, value in enumerate(args):
            vector = builder.insert_element(vector, value, _INT(lane))
        return vector

    return Vector(types.float64)(*[types.float64] * 4), emit


@intrinsic
def singles(_: Any, value: Any) -> Any:
    """The value in 8 float32 lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return splat(builder, context.cast(builder, args[0], value, types.float32), 8)

    return Vector(types.float32)(value), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return a(a, b, c), lambda _, builder, __, args: _call(builder, "llvm.fmuladd", args)


@intrinsic
def root(_: Any, a: Any) -> Any:
    return a(a), lambda _, builder, __, args: _call(builder, "llvm.sqrt", args)


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    """Lane by lane; `b` where either is NaN."""
    return a(a, b), lambda _, builder, __, args: builder.select(builder.fcmp_ordered("<", *args), *args)


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    """Lane by lane; `b` where either is NaN."""
    return a(a, b), lambda _, builder, __, args: builder.select(builder.fcmp_ordered(">", *args), *args)


@intrinsic
def pick(_: Any, a: Any, b: Any, if_below: Any, otherwise: Any) -> Any:
    """Lane by lane, by whether a < b."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return otherwise(a, b, if_below, otherwise), emit


@intrinsic
def transposed(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The columns of the 4 × 4 matrix with these rows."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = [
            [shuffle(builder, args[row], args[row + 1], lanes) for row in (0, 2)]
            for lanes in ([0, 4, 2, 6], [1, 5, 3, 7])
        ]
        columns = [shuffle(builder, x, y, lanes) for lanes in ([0, 1, 4, 5], [2, 3, 6, 7]) for x, y in pairs]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(a, 4)(a, b, c, d), emit


@intrinsic
def total(_: Any, doubles: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [shuffle(builder, args[0], args[0], lanes) for lanes in ([0, 1], [2, 3])]
        pair = builder.fadd(*halves)
        return builder.fadd(builder.extract_element(pair, _INT(0)), builder.extract_element(pair, _INT(1)))

    return types.float64(doubles), emit
