"""What `lanes` are to Numba: LLVM's vectors. Importing this registers them."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import signature
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from julei.compute import lanes
from julei.compute.lanes import LANES

_INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Lanes({item})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        item = manager.lookup(vector.item).get_value_type()
        super().__init__(manager, vector, ir.VectorType(item, LANES))


_CONDITION = Vector(types.boolean)


class _Code:
    """Where one call's instructions are written."""

    def __init__(self, context: Any, builder: Any, kinds: Any) -> None:
        self.context, self.builder, self.kinds = context, builder, kinds

    def shuffled(self, vector: Any, places: list[int]) -> Any:
        order = ir.Constant(ir.VectorType(_INT32, len(places)), places)
        return self.builder.shuffle_vector(vector, vector, order)

    def spread(self, value: Any) -> Any:
        blank = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
        return self.shuffled(self.builder.insert_element(blank, value, _INT32(0)), [0] * LANES)

    def alike(self, *values: Any) -> list[Any]:
        """The arguments, with a number made into lanes of the other's type."""
        item = _vector_among(*self.kinds).item
        cast = partial(self.context.cast, self.builder)
        return [
            value if isinstance(kind, Vector) else self.spread(cast(value, kind, item))
            for value, kind in zip(values, self.kinds, strict=True)
        ]

    def address(self, line: Any, at: Any) -> Any:
        data = self.context.make_array(self.kinds[0])(self.context, self.builder, line).data
        place = self.context.cast(self.builder, at, self.kinds[1], types.intp)
        vector = ir.VectorType(data.type.pointee, LANES)
        return self.builder.bitcast(self.builder.gep(data, [place]), vector.as_pointer())

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)


def _define(
    function: Any, result: Callable[..., Any], write: Callable[..., Any], *patterns: tuple[Any, ...]
) -> None:
    """For arguments of these classes of types, the result's type and the code that gives it."""

    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, keywords: Any) -> Any:
            kinds = [types.unliteral(kind) for kind in kinds]
            fits = any(
                len(kinds) == len(each) and all(map(isinstance, kinds, each, strict=True))
                for each in patterns
            )
            return signature(result(*kinds), *kinds) if fits else None

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return write(_Code(context, builder, call.args), *values)

    infer_global(function)(Typing)
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def _vector_among(*kinds: Any) -> Vector:
    return next(kind for kind in reversed(kinds) if isinstance(kind, Vector))


def _loaded(line: Any, at: Any) -> Vector:
    assert (line.ndim, line.layout) == (1, "C"), "Lanes need a contiguous line."
    return Vector(line.dtype)


def _load(code: _Code, line: Any, at: Any) -> Any:
    return code.builder.load(code.address(line, at), align=1)


def _store(code: _Code, line: Any, at: Any, values: Any) -> Any:
    address, wanted, given = code.address(line, at), code.kinds[0].dtype, code.kinds[2].item
    if wanted != given:
        convert = code.builder.fptrunc if wanted == types.float32 else code.builder.fpext
        values = convert(values, address.type.pointee)
    code.builder.store(values, address, align=1)
    return code.context.get_dummy_value()


def _prefetch(code: _Code, line: Any, at: Any) -> Any:
    address = code.builder.bitcast(code.address(line, at), cgutils.voidptr_t)
    code.call("llvm.prefetch.p0", ir.VoidType(), address, _INT32(0), _INT32(3), _INT32(1))
    return code.context.get_dummy_value()


def _arithmetic(instruction: str, code: _Code, first: Any, second: Any) -> Any:
    return getattr(code.builder, instruction)(*code.alike(first, second))


def _comparison(symbol: str, code: _Code, first: Any, second: Any) -> Any:
    return code.builder.fcmp_ordered(symbol, *code.alike(first, second))


def _each(name: str, code: _Code, values: Any) -> Any:
    return code.call(f"llvm.{name}.v{LANES}f{code.kinds[0].item.bitwidth}", values.type, values)


def _first_if(symbol: str, code: _Code, first: Any, second: Any) -> Any:
    return code.builder.select(code.builder.fcmp_ordered(symbol, first, second), first, second)


def _lowest(code: _Code, values: Any) -> Any:
    while (half := values.type.count // 2) > 0:
        halves = (code.shuffled(values, list(range(at, at + half))) for at in (0, half))
        values = _first_if("<", code, *halves)
    return code.builder.extract_element(values, _INT32(0))


def _bits(code: _Code, condition: Any) -> Any:
    return code.builder.zext(code.builder.bitcast(condition, ir.IntType(LANES)), ir.IntType(64))


_ONE, _TWO, _WHOLE = (Vector,), (Vector, Vector), (types.Integer,)
_ITEM = (types.Array, types.Integer)
_OPERANDS = _TWO, (Vector, types.Number), (types.Number, Vector)

for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define(_operator, _vector_among, partial(_arithmetic, _instruction), *_OPERANDS)
for _name, _symbol in {"lt": "<", "le": "<=", "eq": "==", "gt": ">"}.items():
    _compare = partial(_comparison, _symbol)
    _define(getattr(operator, _name), lambda *_: _CONDITION, _compare, *_OPERANDS)
_define(abs, _vector_among, partial(_each, "fabs"), _ONE)
_define(lanes.roots, _vector_among, partial(_each, "sqrt"), _ONE)
_define(lanes.load, _loaded, _load, _ITEM)
_define(lanes.store, lambda *k: _loaded(*k[:2]) and types.none, _store, (*_ITEM, Vector))
_define(lanes.prefetch, lambda *k: _loaded(*k) and types.none, _prefetch, _ITEM)
_define(lanes.spread, Vector, _Code.spread, (types.Float,))
_define(lanes.chosen, _vector_among, lambda code, *v: code.builder.select(*v), (Vector, *_TWO))
_define(lanes.lesser, _vector_among, partial(_first_if, "<"), _TWO)
_define(lanes.greater, _vector_among, partial(_first_if, ">"), _TWO)
_define(lanes.lowest, lambda values: values.item, _lowest, _ONE)
_define(lanes.bits, lambda _: types.int64, _bits, _ONE)
_define(lanes.first_bit, lambda k: k, lambda c, v: c.builder.cttz(v, cgutils.true_bit), _WHOLE)
_define(lanes.count_bits, lambda k: k, lambda c, v: c.builder.ctpop(v), _WHOLE)
