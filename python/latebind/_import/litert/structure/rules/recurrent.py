"""Recurrent layers."""

from ..step import Step, lowers, real_dtype

# The positions of the inputs that each operator reads its state from, and writes it back to.
_STATES = {
    "BIDIRECTIONAL_SEQUENCE_LSTM": (35, 36, 37, 38),
    "BIDIRECTIONAL_SEQUENCE_RNN": (4, 8),
    "LSTM": (18, 19),
    "RNN": (4,),
    "SVDF": (4,),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (18, 19),
    "UNIDIRECTIONAL_SEQUENCE_RNN": (4,),
}
# Which of an integer LSTM's intermediates is the hidden state before any projection.
_HIDDEN = 4


@lowers(*_STATES)
def _recur(step: Step) -> list[str]:
    """The node gives the outputs and then the states. Its activation is a part of its cell."""
    nodes, op = step.nodes, step.operator.op
    states = [step.input(position) for position in _STATES[op]]
    outputs, inner = step.outputs, step.operator.intermediates
    # A quantized state is rounded after each step of time.
    attributes = step.options | {"grids": [state.quantization for state in states]}
    if "LSTM" in op and states[0].quantization:
        # LiteRT copies the levels of the state to the output, whatever that one's scale is.
        outputs = [states[0]]
        attributes["hidden_grid"] = inner[_HIDDEN].quantization
    results = [*outputs, *states]
    operands, dtypes = step.real_inputs(), [real_dtype(tensor) for tensor in results]
    edges = nodes.add_all(op, operands, dtypes, **attributes)
    edges = [nodes.to_stored(*pair) for pair in zip(edges, results, strict=True)]
    for state, edge in zip(states, edges[len(step.outputs) :], strict=True):
        nodes.assign(state, edge)
    return edges[: len(step.outputs)]
