"""What a .tflite file is loaded as. Everything that these classes refer to is there."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._core.arrays import Array
from ..._core.shapes import Size

IDENTIFIER = b"TFL3"
# The one custom op that is translated. LiteRT always has it, and SSD models end with it.
DETECTION_OP = "CUSTOM TFLite_Detection_PostProcess"

# PyTorch's converter names a tensor by the classes of all the modules around it.
_MAX_NAME_LENGTH = 240


@dataclass(unsafe_hash=True)
class ElementType:
    name: str
    # In bytes. It is 0 for what is not a number.
    size: int

    def __post_init__(self) -> None:
        self.is_complex = self.name.startswith("complex")

    @staticmethod
    def of(array: Array) -> "ElementType":
        return ElementType(array.dtype.name, array.itemsize)


FLOAT32 = ElementType("float32", 4)


class Quantization(NamedTuple):
    """A level stands for `(level - zero_point) * scale`. Both broadcast to the tensor's shape."""

    scale: Array
    zero_point: Array
    # If it is not 0, each scale along the last axis is for this many elements in a row.
    block: int = 0


@dataclass(eq=False)
class FileTensor:
    # Its place in its graph.
    index: int
    name: str
    dtype: ElementType
    shape: list[int]
    # The same, with None for each dim that a caller may resize.
    dims: list[Size]
    # Whether an op keeps its state in it.
    is_variable: bool = False
    # Constants of several graphs may share a buffer.
    buffer: int = 0
    # That of a constant. Elements of less than a byte are widened to one.
    value: Array | None = None
    quantization: Quantization | None = None

    @property
    def short_name(self) -> str:
        """A converter joins the names of all the ops that it has fused."""
        return (self.name.split(";")[0].removesuffix(":0") or self.name)[-_MAX_NAME_LENGTH:]

    @property
    def content_key(self) -> tuple[Hashable, ...]:
        """Constants with equal keys have the same value."""
        return self.buffer, self.dtype, *self.shape

    @property
    def holder(self) -> ElementType:
        """The type that its elements have once they are read."""
        return self.dtype if self.value is None else ElementType.of(self.value)


@dataclass(eq=False)
class Operator:
    # Its place in its graph.
    index: int
    # A builtin's name, such as "CONV_2D", or else as in "CUSTOM FlexErf".
    op: str
    # An optional input that is left out is None.
    inputs: list[FileTensor | None]
    outputs: list[FileTensor]
    # These only tell how an op quantizes the values inside it.
    intermediates: list[FileTensor]
    # By the schema's names, as in "stride_w". An enum's value is its name.
    options: dict[str, Any]
    # The graphs that it runs: two branches, a loop's condition and body, or a single one.
    graphs: list["Graph"]

    @property
    def runs_once(self) -> bool:
        """LiteRT dequantizes a constant only in the first call."""
        return self.op == "DEQUANTIZE" and all(x and x.value is not None for x in self.inputs)


@dataclass(eq=False)
class Graph:
    index: int
    tensors: list[FileTensor]
    inputs: list[FileTensor]
    outputs: list[FileTensor]
    # In the order in which they run.
    operators: list[Operator]


class Signature(NamedTuple):
    graph: Graph
    # By the names that a caller uses, in the graph's order.
    inputs: dict[str, FileTensor]
    outputs: dict[str, FileTensor]
    # Whether those are the very names that the file's signature has.
    is_named: bool


@dataclass
class LoadedModel:
    # The signatures to compile, by their keys. That of a file with none is its first graph's: "".
    signatures: dict[str, Signature]
    other_signatures: list[str]


def walk(graphs: Iterable[Graph]) -> list[Graph]:
    """Returns the graphs and all that they run, each once."""
    found = list(dict.fromkeys(graphs))
    for graph in found:
        found += dict.fromkeys(x for op in graph.operators for x in op.graphs if x not in found)
    return found
