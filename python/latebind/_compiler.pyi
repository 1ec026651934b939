import enum
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from ._core.arrays import Array
from ._core.dtypes import DType
from ._core.recipes import Initializer
from ._core.weights import Weights
from ._core.writer import Declaration
from ._runtime import Code, _Description, _Tensor

_Path = str | PathLike[str]
_Place = tuple[str, int, int, str]
_Size = int | str | None
_Dims = Sequence[_Size] | None
_Body = Callable[[], Sequence[Value]]
_Region = Callable[[list[Value]], Sequence[Value]]
# An op's name, its operands as positions among the inputs and then the ops, and its result.
_Op = tuple[str, list[int], _Tensor]

class Stage(enum.Enum):
    late = 0
    linalg = 1
    tiled = 2
    buffers = 3
    vector = 4
    llvm_dialect = 5
    llvm = 6
    asm = 7
    library = 8

class Precision(enum.Enum):
    f32 = 0
    f16 = 1
    bf16 = 2
    int8 = 3
    int4 = 4

class Sanitizer(enum.Enum):
    none = 0
    address = 1
    thread = 2

def jit(write: Callable[[Writer], None], /) -> Code: ...
def build(write: Callable[[Writer], None], /) -> Model: ...
class _Training(Protocol):
    loss: str
    optimizer: str
    learning_rate: float | None
    variables: list[str]

def compile(
    model: _Path | Model,
    output: _Path,
    inputs: Sequence[str],
    weights: Weights,
    *,
    destination: _Path,
    seed: int,
    keep_variables: Sequence[str],
    target: str,
    cpu: str,
    small: bool,
    plain_loops: bool,
    sanitizer: Sanitizer,
    profile: bool,
    stage: Stage,
    precision: Precision,
    keep_precision: Sequence[str],
    calibration: Weights | None,
    training: _Training | None,
    trained: _Path,
) -> tuple[list[Path], list[str], str, list[str], str]: ...
def add_training(model: Model, training: _Training, /) -> None: ...
def import_onnx(
    path: _Path,
    inputs: Sequence[str],
    outputs: Sequence[str],
    constants: Sequence[str],
    states: Sequence[str],
    cache_length: int,
    /,
) -> Model: ...
def list_external_files(model: _Path, /) -> list[Path]: ...
def list_onnx_ops() -> list[str]: ...
def move_weights(model: Model, file: str, /) -> dict[str, tuple[str, list[int], bytes]]: ...
def find_own_weights(model: _Path, /) -> Path: ...
def find_target(triple: str) -> str: ...
def list_library_files(library: _Path, /) -> list[Path]: ...
def inspect(
    model: _Path | Model, inputs: Sequence[str], weights: Weights | None, /
) -> tuple[_Description, list[list[_Op]]]: ...
def initialize(
    initializer: Initializer, dtype: DType, shape: Sequence[int], seed: int, /
) -> bytes: ...

class Value: ...
class ModuleInstance: ...

class Slot:
    def __init__(self, position: int, /) -> None: ...

class Model:
    def print(self) -> bytes: ...

class Builder:
    def call(
        self,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        operands: Sequence[Value],
        place: _Place,
        /,
    ) -> Value | list[Value]: ...
    def restate(self, value: Value, dims: _Dims, elements: _Dims, /) -> Value: ...
    def dims(self, value: Value, /) -> list[_Size] | None: ...
    def elements(self, value: Value, /) -> list[_Size] | None: ...
    def element_type(self, value: Value, /) -> str: ...

class Trace(Builder):
    def add(self, dtype: DType, dims: _Dims, elements: _Dims, place: _Place, /) -> Value: ...

class Writer(Builder):
    def begin_entry(self, name: str, place: _Place, /) -> None: ...
    def input(self, name: str, dtype: DType, dims: _Dims, place: _Place, /) -> Value: ...
    def end_entry(self, outputs: Sequence[tuple[str, Value]], /) -> None: ...
    def set_weights_file(self, name: str, /) -> None: ...
    def constant(self, value: Array, dtype: DType, place: _Place, /) -> Value: ...
    def if_else(
        self, condition: Value, first: _Region, second: _Region, place: _Place, /
    ) -> list[Value]: ...
    def while_loop(
        self,
        inits: Sequence[Value],
        dims: Sequence[_Dims],
        test: _Region,
        body: _Region,
        place: _Place,
        /,
    ) -> list[Value]: ...
    def gradients(
        self,
        targets: Sequence[Value],
        sources: Sequence[Value],
        seeds: Sequence[Value],
        stops: Sequence[Value],
        place: _Place,
        /,
    ) -> list[Value]: ...
    def find_connected(self, gradient: Value, /) -> list[bool]: ...
    def custom_gradient(
        self, values: Sequence[Value], inputs: Sequence[Value], backward: _Region, place: _Place, /
    ) -> list[Value]: ...
    def variable(self, declaration: Declaration, place: _Place, /) -> Value: ...
    def get_variable(self, declaration: Declaration, place: _Place, /) -> Value: ...
    def declare_first(
        self, declaration: Declaration, owner: ModuleInstance | None, place: _Place, /
    ) -> Value: ...
    def read(self, reference: Value, place: _Place, /) -> Value: ...
    def assign(self, reference: Value, value: Value, place: _Place, /) -> None: ...
    def scope(
        self, name: str, reuse: Reuse, naming: Naming, body: _Body, place: _Place, /
    ) -> list[Value]: ...
    def reuse_variables(self, place: _Place, /) -> None: ...
    def instance(
        self, name: str, module: str, parent: ModuleInstance | None, place: _Place, /
    ) -> ModuleInstance: ...
    def call_method(
        self, instance: ModuleInstance, method: str, body: _Body, place: _Place, /
    ) -> list[Value]: ...

class Reuse(enum.Enum):
    off = 0
    on = 1
    auto = 2

class Naming(enum.Enum):
    nested = 0
    unique = 1
    absolute = 2

class Scopes:
    reuse: Reuse
    @property
    def name(self) -> str: ...
    def enter(self, naming: Naming, name: str, reuse: Reuse, /) -> None: ...
    def exit(self) -> None: ...
    def qualify(self, name: str, /) -> str: ...
    def get_variable(
        self, name: str, dtype: DType, has_full_shape: bool, reuse: Reuse, place: _Place, /
    ) -> bool: ...
