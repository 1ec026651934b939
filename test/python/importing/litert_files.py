"""Writes .tflite files op by op, for the forms that today's converter does not give."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
RELU, RELU_N1_TO_1, RELU6, TANH = range(1, 5)


def options(name, **fields):
    return getattr(schema, f"{name}OptionsT")(**fields)


class Graph:
    """A tensor is its index. `grid` is a scale and a zero point, and perhaps their axis."""

    def __init__(self, file):
        self.file, self.index = file, len(file.model.subgraphs)
        self.table = schema.SubGraphT([], [], [], [])
        file.model.subgraphs.append(self.table)
        # The value of each input for a test, by name.
        self.feed = {}

    def tensor(self, dtype="float32", grid=None, shape=(), name=None, **fields):
        index = len(self.table.tensors)
        code = getattr(schema.TensorType, str(dtype).upper())
        tensor = schema.TensorT(list(shape), code, name=name or f"t{index}", **fields)
        if grid:
            scale, zero_point = np.broadcast_arrays(np.ravel(grid[0]), np.ravel(grid[1]))
            tensor.quantization = schema.QuantizationParametersT(
                scale=scale.tolist(),
                zeroPoint=zero_point.tolist(),
                quantizedDimension=sum(grid[2:]),
            )
        self.table.tensors.append(tensor)
        return index

    def input(self, value, grid=None, name=None, **fields):
        name = name or f"x{len(self.feed)}"
        self.feed[name] = value = np.asarray(value)
        self.table.inputs.append(self.tensor(value.dtype, grid, value.shape, name, **fields))
        return self.table.inputs[-1]

    def constant(self, value, grid=None, dtype=None, shape=None, **fields):
        value = np.asarray(value)
        buffers = self.file.model.buffers
        buffers.append(schema.BufferT(np.frombuffer(value.tobytes(), np.uint8)))
        shape = value.shape if shape is None else shape
        return self.tensor(dtype or value.dtype, grid, shape, buffer=len(buffers) - 1, **fields)

    def state(self, *shape, dtype="float32", grid=None):
        return self.tensor(dtype, grid, shape, isVariable=True)

    def _operand(self, x):
        """A list or an array is a constant, and None is left out."""
        if isinstance(x, list):
            x = np.array(x, np.int32)
        return -1 if x is None else x if isinstance(x, int) else self.constant(x)

    def op(self, name, *operands, to=None, by=None, custom=None, **fields):
        """`to` has the outputs, or is the dtype of the only one. `by` has the options."""
        codes = self.file.model.operatorCodes
        number = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        version = 2 if name == "BROADCAST_TO" else 1
        codes.append(schema.OperatorCodeT(min(number, 127), name, version, number))
        outputs = to if isinstance(to, list) else [self.tensor(to or "float32")]
        operator = schema.OperatorT(len(codes) - 1, list(map(self._operand, operands)), outputs)
        kind = type(by).__name__.removesuffix("T")
        if hasattr(schema.BuiltinOptions, kind):
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            operator.builtinOptions = by
        elif by:
            operator.builtinOptions2Type = getattr(schema.BuiltinOptions2, kind)
            operator.builtinOptions2 = by
        operator.customOptions = custom and list(custom)
        vars(operator).update(fields)
        self.table.operators.append(operator)
        return outputs[0] if len(outputs) == 1 else outputs

    def output(self, *tensors):
        self.table.outputs += tensors

    def show(self, name, *operands, **keywords):
        """Adds an op whose outputs are the graph's, and are named after it."""
        for index in np.ravel(self.op(name, *operands, **keywords)).tolist():
            self.table.tensors[index].name = f"{name}_{index}"
            self.output(index)


class File:
    def __init__(self):
        self.model = schema.ModelT(3, [], [], buffers=[schema.BufferT()], signatureDefs=[])
        self.main = Graph(self)

    def sign(self, key, graph, inputs, outputs):
        sides = zip((inputs, outputs), (graph.table.inputs, graph.table.outputs), strict=True)
        maps = [list(map(schema.TensorMapT, *side)) for side in sides]
        self.model.signatureDefs.append(schema.SignatureDefT(*maps, key, graph.index))

    def pack(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def save(self, folder):
        (path := folder / "model.tflite").write_bytes(self.pack())
        return path


def interpret(path, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES):
    """Returns a function from the first graph's inputs to its outputs, which keeps its state."""
    interpreter = Interpreter(str(path), experimental_op_resolver_type=kernels)

    def call(*arrays):
        inputs = list(zip(interpreter.get_input_details(), arrays, strict=True))
        for details, array in inputs:
            interpreter.resize_tensor_input(details["index"], array.shape)
        interpreter.allocate_tensors()
        for details, array in inputs:
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()
        return [interpreter.get_tensor(x["index"]) for x in interpreter.get_output_details()]

    return call
