"""The function through which Python enters a compiled kernel, written as LLVM instructions.

    PyObject *julei_entry(PyObject *tools, PyObject *arguments)

It checks and unpacks the arguments, releases the GIL, calls the kernel, and packs the result. For
arguments of the wrong types it returns NotImplemented. It uses only Python's stable C interface and
NumPy's `__array_struct__`, so it does not depend on their versions.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.numpy_support import as_dtype

from julei.compute.native.loader import ENTRY, Tools

_POINTER, _VOID, _DOUBLE = cgutils.voidptr_t, ir.VoidType(), ir.DoubleType()
_CHAR, _INT, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_LONGS = _LONG.as_pointer()

# NumPy's PyArrayInterface: two, ndim, kind, item size, flags, shape, strides and data.
_INTERFACE = ir.LiteralStructType([_INT, _INT, _CHAR, _INT, _INT, _LONGS, _LONGS, _POINTER])
_LAYOUT_FLAGS = {"C": 0x1, "F": 0x2, "A": 0}
_NATIVE_ORDER, _WRITABLE = 0x200, 0x400


def write_entry(compiled: Any, may_write: Iterator[bool]) -> Any:
    """A module with the entry to Numba's result. `may_write` has an item for each array."""
    context, signature = compiled.target_context, compiled.signature
    module = context.create_module("entry")
    entry = _Entry(context, module, may_write)
    builder = entry.builder
    packed = entry.unpack(types.Tuple(signature.args), builder.function.args[1])
    kernel = context.declare_function(module, compiled.fndesc)
    thread = entry.call("PyEval_SaveThread", _POINTER)
    status, result = context.call_conv.call_function(
        builder,
        kernel,
        signature.return_type,
        signature.args,
        cgutils.unpack_tuple(builder, packed),
    )
    entry.call("PyEval_RestoreThread", _VOID, thread)
    with builder.if_then(status.is_error, likely=False):
        pickled, length, *_ = cgutils.unpack_tuple(builder, builder.load(status.excinfoptr))
        builder.ret(entry.build("fail", "y#", [pickled, builder.sext(length, _LONG)]))
    form, values = entry.pack(signature.return_type, result)
    answer = entry.build("copied" if "[" in form else None, form, values)
    context.nrt.decref(builder, signature.return_type, result)
    builder.ret(answer)
    return module


class _Entry:
    def __init__(self, context: Any, module: Any, may_write: Iterator[bool]) -> None:
        self.context, self.may_write = context, may_write
        function = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER] * 2), ENTRY)
        start, self.refusal = function.append_basic_block(), function.append_basic_block()
        self.builder = ir.IRBuilder(self.refusal)
        self.call("PyErr_Clear", _VOID)
        self.builder.ret(self.call("Py_NewRef", _POINTER, self.tool("refusal")))
        self.builder.position_at_end(start)
        self.interface_name = self.tool("interface")
        self.none = self.call("Py_GetConstantBorrowed", _POINTER, _INT(0))

    def call(self, name: str, result: Any, *values: Any, more: list[Any] | None = None) -> Any:
        """`more` are the arguments that C declares as `...`."""
        kind = ir.FunctionType(result, [value.type for value in values], var_arg=more is not None)
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, [*values, *(more or [])])

    def item(self, values: Any, place: int) -> Any:
        return self.call("PyTuple_GetItem", _POINTER, values, _LONG(place))

    def tool(self, name: str) -> Any:
        return self.item(self.builder.function.args[0], Tools._fields.index(name))

    def text(self, text: str) -> Any:
        return self.context.insert_const_string(self.builder.module, text)

    def equal(self, first: Any, second: Any) -> Any:
        return self.builder.icmp_unsigned("==", first, second)

    def require(self, condition: Any) -> None:
        onward = self.builder.append_basic_block()
        self.builder.cbranch(condition, onward, self.refusal)
        self.builder.position_at_end(onward)

    def unpack(self, kind: Any, given: Any) -> Any:
        """Numba's value for a Python object."""
        if isinstance(kind, types.BaseTuple):
            self.require(self.equal(self.call("PyTuple_Size", _LONG, given), _LONG(len(kind))))
            items = [self.unpack(each, self.item(given, at)) for at, each in enumerate(kind)]
            return self.context.make_tuple(self.builder, kind, items)
        if isinstance(kind, types.Optional):
            return self._unpack_optional(kind, given)
        if isinstance(kind, types.Array):
            return self._unpack_array(kind, given)
        if kind == types.none:
            self.require(self.equal(given, self.none))
            return self.context.get_dummy_value()
        if kind == types.int64:
            number = self.call("PyLong_AsLongLong", _LONG, given)
        else:
            number = self.call("PyFloat_AsDouble", _DOUBLE, given)
        self.require(cgutils.is_null(self.builder, self.call("PyErr_Occurred", _POINTER)))
        if kind == types.boolean:
            return self.builder.fcmp_unordered("!=", number, _DOUBLE(0))
        return number

    def _unpack_optional(self, kind: Any, given: Any) -> Any:
        context, builder = self.context, self.builder
        slot = cgutils.alloca_once_value(builder, context.make_optional_none(builder, kind.type))
        with builder.if_then(builder.not_(self.equal(given, self.none))):
            value = self.unpack(kind.type, given)
            builder.store(context.make_optional_value(builder, kind.type, value), slot)
        return builder.load(slot)

    def _unpack_array(self, kind: Any, given: Any) -> Any:
        builder, dtype = self.builder, as_dtype(kind.dtype)
        capsule = self.call("PyObject_GetAttr", _POINTER, given, self.interface_name)
        self.require(cgutils.is_not_null(builder, capsule))
        address = self.call("PyCapsule_GetPointer", _POINTER, capsule, _POINTER(None))
        self.require(cgutils.is_not_null(builder, address))
        interface = builder.load(builder.bitcast(address, _INTERFACE.as_pointer()))
        _, ndim, letter, size, flags, shape, strides, data = cgutils.unpack_tuple(
            builder, interface
        )
        needed = _LAYOUT_FLAGS[kind.layout] | _NATIVE_ORDER
        if next(self.may_write):
            needed |= _WRITABLE
        matches = self.equal(builder.and_(flags, _INT(needed)), _INT(needed))
        for found, wanted in (ndim, kind.ndim), (letter, ord(dtype.kind)), (size, dtype.itemsize):
            matches = builder.and_(matches, self.equal(found, found.type(wanted)))
        array = self.context.make_array(kind)(self.context, builder)
        with builder.if_then(matches):
            axes = ir.ArrayType(_LONG, kind.ndim).as_pointer()
            self.context.populate_array(
                array,
                data=builder.bitcast(data, array.data.type),
                shape=builder.load(builder.bitcast(shape, axes)),
                strides=builder.load(builder.bitcast(strides, axes)),
                itemsize=dtype.itemsize,
                meminfo=None,  # No references are counted: the caller holds the array throughout.
            )
        self.call("Py_DecRef", _VOID, capsule)
        self.require(matches)
        return array._getvalue()

    def pack(self, kind: Any, value: Any) -> tuple[str, list[Any]]:
        """A format and values for Py_BuildValue."""
        context, builder, kind = self.context, self.builder, types.unliteral(kind)
        if isinstance(kind, types.Tuple | types.UniTuple):
            parts = list(map(self.pack, kind, cgutils.unpack_tuple(builder, value), strict=True))
            forms = "".join(form for form, _ in parts)
            return f"({forms})", [each for _, values in parts for each in values]
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, value)
            axes = (cgutils.unpack_tuple(builder, each) for each in (array.shape, array.strides))
            values = [self.text(as_dtype(kind.dtype).str), builder.ptrtoint(array.data, _LONG)]
            return f"[sK({'L' * kind.ndim})({'L' * kind.ndim})]", [*values, *chain(*axes)]
        if kind == types.none:
            return "O", [self.none]
        if kind == types.boolean:
            return "p", [builder.zext(value, _INT)]
        if isinstance(kind, types.Integer):
            whole = context.cast(builder, value, kind, types.int64 if kind.signed else types.uint64)
            return "L" if kind.signed else "K", [whole]
        if isinstance(kind, types.Float):
            return "d", [context.cast(builder, value, kind, types.float64)]
        raise TypeError(f"A kernel returns numbers, arrays and plain tuples of them, not {kind}.")

    def build(self, tool: str | None, form: str, values: list[Any]) -> Any:
        """The Python object of these values, or what a tool makes of it."""
        if tool is None:
            return self.call("Py_BuildValue", _POINTER, self.text(form), more=values)
        function, form = self.tool(tool), self.text(f"({form})")
        return self.call("PyObject_CallFunction", _POINTER, function, form, more=values)
