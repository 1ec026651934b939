"""Arithmetic and reductions."""

from ..step import Step, computes_as, lowers, real_dtype

computes_as(
    {
        "ABS": "Abs",
        "ADD": "AddV2",
        "ADD_N": "AddN",
        "ATAN2": "Atan2",
        "CEIL": "Ceil",
        "COMPLEX_ABS": "ComplexAbs",
        "COS": "Cos",
        "DIV": "Div",
        "EXP": "Exp",
        "FLOOR": "Floor",
        "FLOOR_DIV": "FloorDiv",
        "FLOOR_MOD": "FloorMod",
        "GREATER": "Greater",
        "GREATER_EQUAL": "GreaterEqual",
        "IMAG": "Imag",
        "LESS": "Less",
        "LESS_EQUAL": "LessEqual",
        "LOG": "Log",
        "LOGICAL_AND": "LogicalAnd",
        "LOGICAL_NOT": "LogicalNot",
        "LOGICAL_OR": "LogicalOr",
        "MAXIMUM": "Maximum",
        "MINIMUM": "Minimum",
        "MUL": "Mul",
        "NEG": "Neg",
        "POW": "Pow",
        "RANGE": "Range",
        "REAL": "Real",
        "RFFT2D": "RFFT2D",
        "RIGHT_SHIFT": "RIGHT_SHIFT",
        "ROUND": "Round",
        "RSQRT": "Rsqrt",
        "SCATTER_ND": "ScatterNd",
        "SEGMENT_SUM": "SegmentSum",
        "SIGN": "Sign",
        "SIN": "Sin",
        "SQRT": "Sqrt",
        "SQUARE": "Square",
        "SQUARED_DIFFERENCE": "SquaredDifference",
        "SUB": "Sub",
        "TOPK_V2": "TopKV2",
        "UNSORTED_SEGMENT_MAX": "UnsortedSegmentMax",
        "UNSORTED_SEGMENT_MIN": "UnsortedSegmentMin",
        "UNSORTED_SEGMENT_PROD": "UnsortedSegmentProd",
        "UNSORTED_SEGMENT_SUM": "UnsortedSegmentSum",
    }
)
computes_as(
    {
        "MEAN": "Mean",
        "REDUCE_ALL": "All",
        "REDUCE_ANY": "Any",
        "REDUCE_MAX": "Max",
        "REDUCE_MIN": "Min",
        "REDUCE_PROD": "Prod",
        "SUM": "Sum",
    },
    keep_dims="keep_dims",
)
computes_as({"BUCKETIZE": "Bucketize"}, boundaries="boundaries")
computes_as({"CUMSUM": "Cumsum"}, exclusive="exclusive", reverse="reverse")
computes_as({"FAKE_QUANT": "FakeQuantWithMinMaxArgs"})


@lowers("EQUAL", "NOT_EQUAL")
def _equal(step: Step) -> list[str]:
    op = "Equal" if step.operator.op == "EQUAL" else "NotEqual"
    return step.compute(op, step.real_inputs(), incompatible_shape_error=True)


@lowers("ARG_MAX", "ARG_MIN")
def _position(step: Step) -> list[str]:
    op = "ArgMax" if step.operator.op == "ARG_MAX" else "ArgMin"
    return step.compute(op, step.real_inputs(), output_type=step.output.dtype)


@lowers("CAST")
def _cast(step: Step) -> list[str]:
    source = step.input(0)
    return [step.nodes.cast(step.nodes.stored(source), source.holder, step.output.dtype)]


@lowers("QUANTIZE", "DEQUANTIZE", "DENSIFY")
def _convert(step: Step) -> list[str]:
    nodes, source, result = step.nodes, step.input(0), step.output
    if result.is_variable:
        # That is its first value, which `State` finds.
        return []
    if nodes.origin(source).value is not None and step.operator.op != "QUANTIZE":
        nodes.origins[result] = nodes.origin(source)
    if step.operator.op == "DENSIFY":
        return [nodes.stored(source)]
    edge = nodes.cast(nodes.real(source), real_dtype(source), real_dtype(result))
    return [nodes.to_stored(edge, result)]


@lowers("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")
def _draw(step: Step) -> list[str]:
    op = step.operator.op.title().replace("_", "")
    step.rename({"seed": "seed", "seed2": "seed2"})
    step.options["output_dtype" if op == "Multinomial" else "dtype"] = step.output.dtype
    return step.compute(op, step.real_inputs())
