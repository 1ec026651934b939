"""The element types. scripts/list-dtypes writes this file from DTypes.def."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    mlir: str
    safetensors: str
    onnx: str


ROWS = (
    Row("float32", "f32", "F32", "FLOAT"),
    Row("float64", "f64", "F64", "DOUBLE"),
    Row("int32", "i32", "I32", "INT32"),
    Row("int64", "i64", "I64", "INT64"),
    Row("uint8", "ui8", "U8", "UINT8"),
    Row("bool", "i1", "BOOL", "BOOL"),
    Row("float16", "f16", "F16", "FLOAT16"),
    Row("bfloat16", "bf16", "BF16", "BFLOAT16"),
    Row("int8", "i8", "I8", "INT8"),
    Row("int16", "i16", "I16", "INT16"),
    Row("uint16", "ui16", "U16", "UINT16"),
    Row("uint32", "ui32", "U32", "UINT32"),
    Row("uint64", "ui64", "U64", "UINT64"),
)
