"""Complex tensors, as pairs of real ones, and what the ordinary ops do with them."""

import builtins
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from .._core import dtypes
from .._core.arrays import Array
from .._core.composite import Composite
from .._core.convert import invalid, own_dtype, to_matching, to_tensor
from .._core.dtypes import DType
from .._core.emit import add_overload, emit, emit_all, find_graph, op
from .._core.errors import refuse
from .._core.graph import Graph
from .._core.operators import Operators
from .._core.shapes import Dims, TensorShape
from .._core.tensor import Tensor, TensorLike
from . import arithmetic, creation, indexing, linalg, logic, reductions, shaping


class Parts(NamedTuple):
    real: Any
    imag: Any


class Complex(Operators, Composite):
    """Two tensors of floats, of one shape."""

    parts_type = Parts

    def __init__(self, real: Tensor, imag: Tensor) -> None:
        self.real, self.imag = real, imag

    @property
    def parts(self) -> Parts:
        return Parts(self.real, self.imag)

    def with_parts(self, parts: Sequence[Any]) -> Self:
        return type(self)(*parts)

    def map(self, function: Callable[[Tensor], Tensor]) -> "Complex":
        return Complex(function(self.real), function(self.imag))

    @property
    def dtype(self) -> DType:
        return dtypes.complex64 if self.real.dtype is dtypes.float32 else dtypes.complex128

    @property
    def graph(self) -> Graph | None:
        return find_graph(self.parts)

    @property
    def dims(self) -> Dims:
        return self.real.dims

    @property
    def shape(self) -> TensorShape:
        return self.real.shape

    def get_shape(self) -> TensorShape:
        return self.shape

    @classmethod
    def from_arrays(cls, parts: Any) -> Any:
        array = np.empty(parts[0].shape, np.result_type(parts[0], np.complex64))
        array.real, array.imag = parts
        return array[()]

    def numpy(self) -> Any:
        return self.from_arrays([part.numpy() for part in self.parts])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def __bool__(self) -> bool:
        return bool(arithmetic.cast(self, dtypes.bool))

    def __len__(self) -> int:
        return len(self.real)

    def __iter__(self) -> Iterator["Complex"]:
        return map(Complex, self.real, self.imag)

    def read_value(self) -> NoReturn:
        """This is how an op with no complex form asks for a tensor."""
        raise TypeError(f"a {self.dtype.name} tensor cannot be used here; use its real and imag")

    def __repr__(self) -> str:
        return f"<tf.Tensor shape={self.shape} dtype={self.dtype.name}>"


def is_complex(value: Any) -> bool:
    """Whether this is a complex value, or a list that holds one. A long list goes by its first."""
    if isinstance(value, list | tuple):
        return any(map(is_complex, value if len(value) < 64 else value[:1]))
    if isinstance(value, np.ndarray | np.generic):
        return bool(value.dtype.kind == "c")
    return isinstance(value, Complex | builtins.complex)


def _is_or_names_complex(value: Any) -> bool:
    return is_complex(value) or dtypes.as_complex(value) is not None


def to_complex(value: Any, dtype: DType | None = None) -> Complex:
    """A value that has no dtype of its own gets `dtype`, whose parts are real."""
    if isinstance(value, Complex):
        return value
    if isinstance(value, list | tuple) and own_dtype(value):
        return shaping.stack(value)  # type: ignore[return-value]
    if own_dtype(value):
        return complex(value, creation.zeros_like(value))
    array = np.asarray(value)
    kind = dtype or (dtypes.float32 if array.dtype == np.complex64 else dtypes.float64)
    return Complex(*[to_tensor(part.astype(kind.numpy)) for part in (array.real, array.imag)])


def _matching(*values: Any) -> list[Complex]:
    dtype = own_dtype(values)
    if dtype is not None and any(own_dtype(x) not in (None, dtype) for x in values):
        raise invalid("a complex tensor goes only with others of its dtype; use tf.cast", TypeError)
    return [to_complex(value, dtype and dtype.real_dtype) for value in values]


def _apply(function: str, operands: Sequence[Any], *options: Any) -> Any:
    result: Any = emit(function, *[z.parts for z in _matching(*operands)], *options)
    return result if isinstance(result, Tensor) else Complex(*result)


@op("Complex")
def complex(real: TensorLike, imag: TensorLike, name: str | None = None) -> Complex:
    x, y = to_matching(real, imag)
    if x.dtype not in (dtypes.float32, dtypes.float64):
        raise TypeError(f"a complex tensor is made of float32 or float64, not of {x.dtype.name}")
    if x.dims == y.dims and x.shape.is_fully_defined():
        # To a gradient, the parts are other tensors than these.
        return Complex(x, y).map(shaping.identity)
    return Complex(*emit_all("make_complex", x, y))


@op("Real")
def real(input: Any, name: str | None = None) -> Tensor:
    return to_complex(input).real if is_complex(input) else to_tensor(input)


@op("Imag")
def imag(input: Any, name: str | None = None) -> Tensor:
    return to_complex(input).imag if is_complex(input) else creation.zeros_like(input)


@op("Angle")
def angle(input: Any, name: str | None = None) -> Tensor:
    # Adding 0 to a real number gives -0 the angle of 0, as in TensorFlow.
    return emit("phase", [real(input) if is_complex(input) else real(input) + 0, imag(input)])


@op("Conj")
def conj(x: Any, name: str | None = None) -> Any:
    return _apply("complex_conjugate", [x]) if is_complex(x) else to_tensor(x)


def _overload(*ops: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    """Has a function take the calls with something complex. It gets the op, and its arguments."""

    def register(function: Callable[..., Any]) -> None:
        for target in ops:
            has_dtype = "dtype" in inspect.signature(target).parameters

            def call(*args: Any, target: Any = target, **kwargs: Any) -> Any:
                bound = inspect.signature(target).bind(*args, **kwargs)
                bound.apply_defaults()
                bound.arguments["name"] = None
                return function(target, *bound.args)

            add_overload(target, _is_or_names_complex if has_dtype else is_complex, call)

    return register


@_overload(
    *(arithmetic.negative, reductions.reduce_sum, reductions.reduce_mean, reductions.cumsum),
    *(shaping.identity, shaping.ensure_shape, shaping.reshape, shaping.broadcast_to),
    *(shaping.expand_dims, shaping.squeeze, shaping.tile, shaping.reverse, shaping.roll),
    *(indexing.subscript, indexing.slice, indexing.strided_slice, indexing.gather),
    indexing.gather_nd,
)
def _each_part(apply: Any, x: Any, *rest: Any) -> Complex:
    return to_complex(x).map(lambda part: apply(part, *rest))


@_overload(shaping.shape, shaping.size, shaping.rank)
def _real_part(apply: Any, x: Any, *rest: Any) -> Any:
    return apply(real(x), *rest)


@_overload(shaping.concat, shaping.stack)
def _join(apply: Any, values: Any, *rest: Any) -> Complex:
    sides = zip(*[x.parts for x in _matching(*values)], strict=True)
    return Complex(*[apply(side, *rest) for side in sides])


@_overload(shaping.split, shaping.unstack)
def _cut(apply: Any, x: Any, *rest: Any) -> list[Complex]:
    return list(map(Complex, *[apply(part, *rest) for part in to_complex(x).parts]))


@_overload(shaping.transpose)
def _transpose(apply: Any, x: Any, perm: Any, conjugate: bool, _: None) -> Complex:
    return to_complex(conj(x) if conjugate else x).map(lambda part: apply(part, perm))


@_overload(shaping.pad)
def _pad(apply: Any, x: Any, paddings: Any, mode: str, value: Any, _: None) -> Complex:
    pairs = zip(*[z.parts for z in _matching(x, value)], strict=True)
    return Complex(*[apply(part, paddings, mode, edge) for part, edge in pairs])


@_overload(logic.where)
def _where(apply: Any, condition: Any, x: Any, y: Any, _: None) -> Complex:
    a, b = _matching(x, y)
    return Complex(apply(condition, a.real, b.real), apply(condition, a.imag, b.imag))


@_overload(arithmetic.cast)
def _cast(apply: Any, x: Any, dtype: Any, _: None) -> Any:
    kind = dtypes.as_complex(dtype)
    if kind is None:
        is_flag = dtypes.as_dtype(dtype).is_bool
        return apply(real(x), dtype) | apply(imag(x), dtype) if is_flag else apply(real(x), dtype)
    return Complex(apply(real(x), kind.real_dtype), apply(imag(x), kind.real_dtype))


@_overload(creation.constant)
def _constant(_: Any, value: Any, dtype: Any, shape: Any, name: None) -> Complex:
    kind = dtypes.as_complex(dtype)
    if dtype is not None and kind is None:
        raise TypeError(f"cannot make a constant of {dtype!r} from a complex value")
    parts = to_complex(value, kind and kind.real_dtype)
    return parts.map(lambda part: creation.constant(part, shape=shape))


@_overload(creation.convert_to_tensor)
def _convert(_: Any, value: Any, dtype: Any, hint: Any, name: None) -> Any:
    return to_complex(value) if own_dtype(value) else creation.constant(value, dtype)


@_overload(creation.zeros, creation.ones, creation.zeros_like, creation.ones_like)
def _filled(apply: Any, like: Any, dtype: Any, _: None) -> Any:
    dtype = dtype or to_complex(like).dtype
    like, kind = real(like) if is_complex(like) else like, dtypes.as_complex(dtype)
    return to_complex(apply(like, kind.real_dtype)) if kind else apply(like, dtype)


# The builder function that each op is for complex operands.
_FORMULAS: dict[Callable[..., Any], str] = {
    arithmetic.add: "complex_add",
    arithmetic.subtract: "complex_sub",
    arithmetic.multiply: "complex_mul",
    arithmetic.truediv: "complex_div",
    arithmetic.abs: "magnitude",
    arithmetic.exp: "complex_exp",
    arithmetic.log: "complex_log",
    logic.equal: "complex_equal",
    logic.not_equal: "complex_not_equal",
}


@_overload(*_FORMULAS)
def _formula(target: Any, *arguments: Any) -> Any:
    return _apply(_FORMULAS[target], arguments[:-1])


@_overload(arithmetic.square)
def _square(_: Any, x: Any, name: None) -> Any:
    return _apply("complex_mul", [x, x])


@_overload(linalg.matmul)
def _matmul(_: Any, x: Any, y: Any, *flags: Any) -> Any:
    refuse(output_type=flags[-2])
    operands = [conj(z) if adjoint else z for z, adjoint in zip((x, y), flags[2:4], strict=True)]
    return _apply("complex_matmul", operands, *linalg.read_transposes(*flags[:4]))
