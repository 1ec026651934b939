"""Writes one random line of a program. It need not be valid: TensorFlow will judge that."""

import numpy as np

from .program import HALVES, is_float

WIDTHS = [1, 2, 3, 5, 8, 16, 17, 33, 70]
EXACT_UNARY = [
    "abs",
    "negative",
    "square",
    "sign",
    "floor",
    "round",
    "math.ceil",
    "nn.relu",
    "nn.relu6",
]
ROUNDED_UNARY = [
    "exp",
    "tanh",
    "sigmoid",
    "sqrt",
    "sin",
    "cos",
    "atan",
    "asinh",
    "math.expm1",
    "math.log",
    "math.rsqrt",
    "math.erf",
    "math.reciprocal",
    "nn.softplus",
    "nn.gelu",
    "nn.silu",
    "nn.elu",
    "nn.selu",
    "nn.leaky_relu",
    "nn.softsign",
]
BINARY = [
    "add",
    "add",
    "subtract",
    "multiply",
    "multiply",
    "maximum",
    "minimum",
    "math.squared_difference",
    "equal",
    "not_equal",
    "less",
    "greater_equal",
    "logical_and",
    "logical_or",
    "bitwise.bitwise_and",
    "bitwise.bitwise_xor",
    "bitwise.left_shift",
    "bitwise.right_shift",
]
NARROW_DTYPES = [*HALVES, "int8", "int16", "uint8", "uint16", "uint32", "uint64"]
DTYPES = ["float32"] * 6 + ["float64", "int32", "int32", "int64", "bool", *NARROW_DTYPES]
# Those that TensorFlow has kernels of windows for.
IMAGE_DTYPES = ("float32", *HALVES)
# How much more often than the others these kinds are drawn.
COMMON = dict(binary=4, step=5, unary=4, reduce=3, dense=5, matmul=2, layer=2, conv=8, depthwise=5)
COMMON |= dict(pool=4, loop=4, slice=2, reshape=2, transpose=2, cast=3, quantized=3)


class Unsuitable(Exception):
    pass


def require(condition):
    if not condition:
        raise Unsuitable


class Writer:
    """Each `write_` method spells one kind of line about `x`."""

    def __init__(self, rng, calls):
        self.rng, self.calls, self.choice = rng, calls, rng.choice
        # Whether exact operands may still give a rounded result.
        self.rounds = False
        # Whether the line tests for one exact value, which an error to either side would not show.
        self.tests_equality = False
        names = list(calls[0])
        self.x = names[-1] if rng.random() < 0.6 else rng.choice(names)
        self.arrays = [call[self.x] for call in calls]
        self.rank, self.dtype = self.arrays[0].ndim, self.arrays[0].dtype.name

    @classmethod
    def draw_kind(cls, rng):
        kinds = [name.removeprefix("write_") for name in dir(cls) if name.startswith("write_")]
        return "write_" + rng.choices(kinds, [COMMON.get(kind, 1) for kind in kinds])[0]

    def other(self, dtype=None):
        names = [k for k, v in self.calls[0].items() if v.dtype == (dtype or self.dtype)]
        require(names)
        return self.choice(names)

    def axis(self, extra=0):
        require(self.rank + extra)
        return self.rng.randrange(-self.rank - extra, self.rank + extra)

    def seed(self):
        return self.rng.randrange(1000)

    def constant(self, *shape):
        return f"constant({', '.join(map(str, (self.seed(), *shape)))}, dtype='{self.dtype}')"

    def features(self):
        """Returns the last size of `x`, which must be the same in every call."""
        require(self.rank and len({x.shape[-1] for x in self.arrays}) == 1)
        require(self.arrays[0].shape[-1])
        return self.arrays[0].shape[-1]

    def require_finite(self):
        """For the ops to which TensorFlow gives no steady meaning otherwise."""
        require(all(np.isfinite(x).all() for x in self.arrays))

    def require_float(self):
        require(is_float(self.dtype))

    def write_unary(self):
        self.rounds = self.rng.random() < 0.5
        function = self.choice(ROUNDED_UNARY if self.rounds else EXACT_UNARY)
        # In TensorFlow 2.22, erf of an infinite float64 is NaN. In 2.19 and libm it is 1.
        if function in ("math.erf", "nn.gelu") and self.dtype == "float64":
            self.require_finite()
        return f"tf.{function}({self.x})"

    def write_binary(self):
        function = self.choice(BINARY)
        self.tests_equality = function in ("equal", "not_equal")
        return f"tf.{function}({self.x}, {self.other()})"

    def write_divide(self):
        self.rounds = True
        if is_float(self.dtype):
            return f"{self.x} / {self.other()}"
        return f"{self.x} {self.choice(['//', '%'])} {self.other()}"

    def write_step(self):
        """One of the steps of a batch norm."""
        self.require_float()
        operator = self.choice("+-*/")
        self.rounds = operator == "/"
        shape = [self.features()] if self.rng.random() < 0.7 else []
        return f"{self.x} {operator} {self.constant(*shape)}"

    def write_where(self):
        return f"tf.where({self.other('bool')}, {self.x}, {self.other()})"

    def write_cast(self):
        self.require_finite()
        dtype = self.choice(DTYPES)
        self.tests_equality = dtype == "bool"
        # TensorFlow has no steady answer for a float that the integers do not reach.
        if is_float(self.dtype) and "int" in dtype:
            limits, wide = np.iinfo(dtype), [x.astype(float) for x in self.arrays]
            require(all(((limits.min <= x) & (x < limits.max)).all() for x in wide))
        return f"tf.cast({self.x}, tf.{dtype})"

    def write_reduce(self):
        kinds = ["any", "all"] if self.dtype == "bool" else ["sum", "sum", "mean", "max", "min"]
        kind = self.choice(kinds)
        self.rounds = kind == "mean"
        require(kind != "mean" or is_float(self.dtype))
        axes = self.choice([None, self.axis(), self.axis(), [self.axis(), self.axis()]])
        return f"tf.reduce_{kind}({self.x}, {axes}, keepdims={self.choice([False, True])})"

    def write_argmax(self):
        self.require_finite()
        return f"tf.{self.choice(['argmax', 'argmin'])}({self.x}, {self.axis()})"

    def write_softmax(self):
        self.rounds = True
        self.require_finite()
        return f"tf.nn.{self.choice(['softmax', 'log_softmax'])}({self.x}, {self.axis()})"

    def write_layer_norm(self):
        self.rounds = True
        self.require_finite()
        moments = f"*tf.nn.moments({self.x}, [-1], keepdims=True)"
        return f"tf.nn.batch_normalization({self.x}, {moments}, None, None, 0.01)"

    def write_batch_norm(self):
        self.rounds = True
        self.require_float()
        mean, variance, *affine = (self.constant(self.features()) for _ in range(4))
        offset, scale = (self.choice([None, constant]) for constant in affine)
        operands = f"{self.x}, {mean}, abs({variance}), {offset}, {scale}"
        return f"tf.nn.batch_normalization({operands}, 0.5)"

    def write_loss(self):
        self.rounds = True
        self.require_float()
        self.require_finite()
        labels = f"tf.sigmoid({self.x})"
        kind, arguments = self.choice(
            [
                ("softmax", f"{labels}, {self.x}, {self.axis()}"),
                ("sparse_softmax", f"tf.argmin({self.x}, -1), {self.x}"),
                ("sigmoid", f"{labels}, {self.x}"),
                ("weighted", f"{labels}, {self.x}, 3.0"),
            ]
        )
        return f"tf.nn.{kind}_cross_entropy_with_logits({arguments})"

    def write_cumsum(self):
        flags = f"exclusive={self.choice([False, True])}, reverse={self.choice([False, True])}"
        return f"tf.cumsum({self.x}, {self.axis()}, {flags})"

    def write_mish(self):
        self.require_float()
        self.rounds = True
        return f"{self.x} * tf.tanh(tf.nn.softplus({self.x}))"

    def write_top_k(self):
        self.require_finite()
        return f"tf.math.top_k({self.x}, {self.rng.randint(1, 3)})[{self.choice([0, 1])}]"

    def write_repeats(self):
        self.require_finite()
        require("int" in self.dtype)
        return f"tf.unique(tf.reshape({self.x}, [-1]))[1]"

    def write_spectrum(self):
        self.require_finite()
        require(self.dtype == "float32" and self.features() and all(x.size for x in self.arrays))
        self.rounds = True
        length = self.choice([18, 40, 64])
        return f"tf.signal.irfft(tf.signal.rfft(tf.tanh({self.x}), [{length}]) * (1 + 1j))"

    def write_matmul(self):
        flags = [self.choice([False, True]) for _ in range(2)]
        wide = ", output_type=tf.int32" if self.dtype in ("int8", "uint8") else ""
        return f"tf.matmul({self.x}, {self.other()}, {flags[0]}, {flags[1]}{wide})"

    def write_dense(self):
        self.require_float()
        shape = [self.features(), self.choice(WIDTHS)]
        if self.rng.random() < 0.3:
            return f"tf.matmul({self.x}, {self.constant(*reversed(shape))}, transpose_b=True)"
        return f"tf.matmul({self.x}, {self.constant(*shape)}) + {self.constant(shape[1])}"

    def write_layer(self):
        require(self.dtype == "float32" and self.rank >= 2)
        kind, features = self.choice(["module", "scoped"]), self.features()
        width = self.choice([features, features, *WIDTHS[:3]])
        return f"{kind}_layer({self.x}, {features}, {width}, {self.seed()})"

    def window(self):
        """Returns `x` as images, a window's size, and its strides and padding."""
        require(self.dtype in IMAGE_DTYPES and self.rank == 4)
        size = self.choice([[3, 3], [self.rng.randint(1, 3), self.rng.randint(1, 3)]])
        padding, stride = self.choice(["SAME", "SAME", "VALID"]), self.rng.randint(1, 2)
        require(all(x.size for x in self.arrays))
        require(padding == "SAME" or all(min(x.shape[1:3]) >= 3 for x in self.arrays))
        images = f"with_features({self.x}, {self.features()})"
        return images, size, f"[1, {stride}, {stride}, 1], '{padding}'"

    def write_conv(self):
        images, size, steps = self.window()
        # Winograd's method rounds even small integers.
        self.rounds = max(size) > 1
        weights = self.constant(*size, self.features(), self.choice(WIDTHS))
        return f"tf.nn.conv2d({images}, {weights}, {steps})"

    def through_levels(self, x):
        dtype = self.choice(["int8", "int8", "uint8", "uint8", "int16", "uint16"])
        zero = self.choice([0, 3, 125, np.iinfo(dtype).min + 2])
        return f"through_levels({x}, {self.choice([0.25, 0.5, 1 / 64])}, {zero}, '{dtype}')"

    def write_quantized(self):
        """A layer that can run on integers."""
        self.require_finite()
        require(self.dtype == "float32")
        self.rounds = self.tests_equality = True
        width = self.choice(WIDTHS)
        x, call, shape = (
            f"with_features({self.x}, {self.features()})",
            "tf.matmul({}, {})",
            [self.features(), width],
        )
        if self.rank == 4:
            _, size, steps = self.window()
            function = self.choice(["conv2d", "conv2d", "depthwise_conv2d"])
            call = f"tf.nn.{function}({{}}, {{}}, {steps})"
            shape = [*size, self.features(), width if function == "conv2d" else 1]
        y = call.format(*map(self.through_levels, (x, self.constant(*shape))))
        bias = self.constant(shape[-1])
        return self.choice([y, f"{y} + {bias}", self.through_levels(f"tf.nn.relu({y} + {bias})")])

    def write_conv1d(self):
        require(self.dtype in IMAGE_DTYPES and self.rank == 3 and all(x.size for x in self.arrays))
        window = self.rng.randint(1, 5)
        self.rounds = window > 1
        weights = self.constant(window, self.features(), self.choice(WIDTHS))
        steps = self.choice(["1, 'SAME'", "3, 'SAME'", "1, 'SAME', dilations=2"])
        return f"tf.nn.conv1d(with_features({self.x}, {self.features()}), {weights}, {steps})"

    def write_depthwise(self):
        images, size, steps = self.window()
        weights = self.constant(*size, self.features(), self.choice([1, 1, 2]))
        return f"tf.nn.depthwise_conv2d({images}, {weights}, {steps})"

    def write_pool(self):
        self.rounds = True
        self.require_finite()
        images, size, steps = self.window()
        return f"tf.nn.{self.choice(['max', 'avg'])}_pool2d({images}, {size}, {steps})"

    def write_conv_transpose(self):
        images, size, _ = self.window()
        self.rounds = max(size) > 1
        outputs, stride = self.choice(WIDTHS[:6]), self.rng.randint(1, 3)
        weights = self.constant(*size, outputs, self.features())
        shape = f"tf.shape({self.x}) * [1, {stride}, {stride}, 0] + [0, 0, 0, {outputs}]"
        return f"tf.nn.conv2d_transpose({images}, {weights}, {shape}, {stride})"

    def write_resize(self):
        self.require_finite()
        images, size, _ = self.window()
        method = self.choice(["nearest", "bilinear", "area"])
        self.rounds = method != "nearest"
        return f"tf.image.resize({images}, tf.shape({self.x})[1:3] + {size} - 1, '{method}')"

    def write_einsum(self):
        """Multiplies `x` by itself, and sums over some axes."""
        self.require_float()
        self.require_finite()
        require(0 < self.rank <= 4)
        letters = "abcd"[: self.rank]
        kept = self.rng.sample(letters, self.rng.randint(0, self.rank))
        return f"tf.einsum('{letters},{letters}->{''.join(kept)}', {self.x}, {self.x})"

    def write_transpose(self):
        require(self.rank > 1)
        return f"tf.transpose({self.x}, {self.rng.sample(range(self.rank), self.rank)})"

    def write_expand(self):
        require(self.rank < 4)
        return f"tf.expand_dims({self.x}, {self.axis(1)})"

    def write_squeeze(self):
        return f"tf.squeeze({self.x}, {self.axis()})"

    def write_reshape(self):
        sizes = [f"tf.shape({self.x})[{axis}]" for axis in range(self.rank)]
        self.rng.shuffle(sizes)
        if self.rank > 1 and self.rng.random() < 0.5:
            sizes[:2] = [" * ".join(sizes[:2])]
        if self.rng.random() < 0.5 and all(x.size for x in self.arrays):
            sizes[-1:] = self.choice([["-1"], ["-1", "1"], ["2", "-1"]])
        require(len(sizes) <= 4)
        return f"tf.reshape({self.x}, [{', '.join(sizes)}])"

    def write_join(self):
        parts = [self.x, *(self.other() for _ in range(self.rng.randint(1, 2)))]
        if self.rank < 4 and self.rng.random() < 0.3:
            return f"tf.stack([{', '.join(parts)}], {self.axis(1)})"
        # TensorFlow does not look at the rank or the other dims of an empty part.
        axis = self.axis()
        for call in self.calls:
            require(all(call[part].ndim == self.rank for part in parts))
            require(len({tuple(np.delete(call[part].shape, axis)) for part in parts}) == 1)
        return f"tf.concat([{', '.join(parts)}], {axis})"

    def write_slice(self):
        def item():
            begin, end = (self.choice(["", "", 1, 2, -1, -3, 20]) for _ in range(2))
            step = self.choice(["", "", ":2", ":-1", ":-3"])
            return self.choice([":", f"{begin}:{end}{step}", f"{begin}:{end}{step}", "0", "-1"])

        require(self.rank)
        items = [item() for _ in range(self.rng.randint(1, self.rank))]
        return f"{self.x}[{self.choice(['', '..., '])}{', '.join(items)}]"

    def write_gather(self):
        axis, indices = self.axis(), self.other("int32")
        require(self.rank + self.calls[0][indices].ndim <= 5)
        size = f"tf.shape({self.x})[{axis}]"
        return f"tf.gather({self.x}, {indices} % {size}, axis={axis})"

    def write_pad(self):
        require(self.rank)
        amounts = [self.rng.choices([0, 0, 1, 2], k=2) for _ in range(self.rank)]
        mode = self.choice(["CONSTANT", "CONSTANT", "REFLECT", "SYMMETRIC"])
        return f"tf.pad({self.x}, {amounts}, '{mode}')"

    def write_tile(self):
        require(self.rank)
        return f"tf.tile({self.x}, {self.rng.choices([1, 1, 2, 3], k=self.rank)})"

    def write_broadcast(self):
        target = self.choice(list(self.calls[0]))
        # TensorFlow does not look at the dims if the result is empty.
        for call in self.calls:
            np.broadcast_to(call[self.x], call[target].shape)
        return f"tf.broadcast_to({self.x}, tf.shape({target}))"

    def write_scatter(self):
        require(self.rank and self.dtype != "bool")
        rows = f"tf.range(tf.shape({self.x})[0])[{self.choice(['::2', '1:', ':1', '::-3'])}]"
        updates = f"tf.gather({self.other()}, {rows})"
        kind = self.choice(["update", "add", "max"])
        # TensorFlow does not look at the shapes if there is nothing to scatter.
        require(all(x.size for x in self.arrays) and min(map(len, self.arrays)) > 1)
        return f"tf.tensor_scatter_nd_{kind}({self.x}, {rows}[:, None], {updates})"

    def write_split(self):
        return f"tf.split({self.x}, 2, {self.axis()})[{self.choice([0, 1])}]"

    def write_reverse(self):
        return f"tf.reverse({self.x}, [{self.axis()}])"

    def write_one_hot(self):
        require(self.dtype in ("int32", "int64") and self.rank < 4)
        return f"tf.one_hot({self.x}, {self.choice(WIDTHS[:5])}, axis={self.choice([0, -1])})"

    def write_scan(self):
        """A loop that reads one list and writes another."""
        require(self.rank and self.dtype != "bool")
        require(all(0 < len(x) < 20 for x in self.arrays))
        step = self.choice(["a - b", "tf.maximum(a, b)", "b"])
        return f"tf.scan(lambda a, b: {step}, {self.x}, reverse={self.choice([False, True])})"

    def write_range(self):
        return f"tf.range(tf.shape({self.x})[{self.axis()}])"

    def write_stateless(self):
        seed = f"[{self.seed()}, tf.size({self.x})]"
        kind = self.choice(["uniform", "uniform", "normal", "truncated_normal"])
        dtype = self.choice(
            ["float32", "float64", *HALVES] + ["int32", "int64"] * (kind == "uniform")
        )
        self.rounds = is_float(dtype)
        return f"tf.random.stateless_{kind}(tf.shape({self.x}), {seed}, 1, 3, tf.{dtype})"

    def write_mask(self):
        require(self.rank)
        return f"tf.where({self.other('bool')})"

    def write_cond(self):
        require(self.dtype != "bool")
        test = f"tf.size({self.x}) % 2 < 1"
        return f"tf.cond({test}, lambda: {self.x}, lambda: {self.x} + {self.x})"

    def write_loop(self):
        self.rounds = True
        self.require_finite()
        require(self.dtype == "float32" and self.rank == 3 and len(max(self.arrays, key=len)) < 20)
        x = f"with_features({self.x}, {self.features()})"
        return f"recur({x}, {self.choice(WIDTHS[:5])}, {self.seed()})"
