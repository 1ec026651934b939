"""Gives tensors, variables and named dims the ops that their operators and methods stand for."""

from .._core.convert import combine_sizes
from .._core.operators import provide_ops
from . import arithmetic, indexing, linalg, logic, segments, variables

provide_ops(
    add=arithmetic.add_operator,
    subtract=arithmetic.subtract_operator,
    multiply=arithmetic.multiply_operator,
    truediv=arithmetic.truediv,
    floordiv=arithmetic.floordiv,
    floormod=arithmetic.floormod,
    pow=arithmetic.pow,
    negative=arithmetic.negative,
    abs=arithmetic.abs,
    matmul=linalg.matmul,
    logical_and=logic.logical_and,
    logical_or=logic.logical_or,
    logical_xor=logic.logical_xor,
    logical_not=logic.logical_not,
    equal=logic.equal,
    not_equal=logic.not_equal,
    less=logic.less,
    less_equal=logic.less_equal,
    greater=logic.greater,
    greater_equal=logic.greater_equal,
    subscript=indexing.subscript,
    gather=indexing.gather,
    unsorted_segment_sum=segments.unsorted_segment_sum,
    assign_part=variables.assign_part,
    scatter_update=variables.scatter_update,
    scatter_add=variables.scatter_add,
    scatter_sub=variables.scatter_sub,
    scatter_nd_update=variables.scatter_nd_update,
    scatter_nd_add=variables.scatter_nd_add,
    scatter_nd_sub=variables.scatter_nd_sub,
    combine_sizes=combine_sizes,
)
