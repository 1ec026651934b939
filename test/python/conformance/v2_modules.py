"""Modules whose variables take their shape from the first input."""

import numpy as np
from observe import data, refusal


def _layers(tf):
    class Affine(tf.Module):
        def __init__(self, width, name=None):
            super().__init__(name=name)
            self.width, self.kernel = width, None

        def __call__(self, x):
            if self.kernel is None:
                self.kernel = tf.Variable(
                    data(x.shape[-1], self.width, seed=self.width), name="kernel"
                )
                self.bias = tf.Variable(tf.ones([self.width]), name="bias")
            return tf.nn.leaky_relu(tf.matmul(x, self.kernel) + self.bias)

    class Stack(tf.Module):
        def __init__(self, *widths, name=None):
            super().__init__(name=name)
            self.layers = [Affine(width) for width in widths]

        def __call__(self, x):
            for layer in self.layers:
                x = layer(x)
            return x

    return Affine, Stack


def case_variables_appear_on_the_first_call(tf):
    model = _layers(tf)[1](4, 2, name="net")
    before = len(model.variables)
    y = model(tf.constant(data(1, 3)))
    return (
        model.name,
        before,
        [(v.name, v.shape.as_list()) for v in model.variables],
        len(model.submodules),
        y,
    )


def case_later_calls_keep_the_variables(tf):
    model = _layers(tf)[1](4, 2)
    model(tf.constant(data(1, 3)))
    kernel = model.layers[0].kernel
    return (
        model(tf.constant(data(5, 3))),
        model(tf.constant(data(2, 2, 3))),
        kernel is model.layers[0].kernel,
    )


def case_other_width_after_building_is_refused(tf):
    layer = _layers(tf)[0](2)
    layer(tf.constant(data(1, 3)))
    return refusal(tf, lambda: layer(tf.constant(data(1, 7))), "3", "7")


def case_instances_do_not_share(tf):
    affine = _layers(tf)[0]
    a, b = affine(2), affine(2)
    a(tf.constant(data(1, 3))), b(tf.constant(data(1, 6)))
    return a.kernel.shape.as_list(), b.kernel.shape.as_list(), a.name


def case_random_initial_value_is_drawn_once(tf):
    v = tf.Variable(tf.random.normal([40, 3]))
    read = tf.function(lambda: v * 1.0)
    return (
        bool((read().numpy() == read().numpy()).all()),
        bool((read().numpy() == v.numpy()).all()),
        bool(v.numpy().std() > 0.5),
    )


def case_function_builds_while_tracing(tf):
    model = _layers(tf)[1](4, 2)
    call = tf.function(model, input_signature=[tf.TensorSpec([None, None, 3], tf.float32)])
    return (
        call(data(2, 1, 3)),
        call(data(1, 3, 3)),
        len(model.trainable_variables),
        refusal(tf, lambda: call(data(2, 3))),
    )


def case_unknown_width_cannot_shape_a_variable(tf):
    class Lazy(tf.Module):
        kernel = None

        def __call__(self, x):
            if self.kernel is None:
                self.kernel = tf.Variable(tf.random.normal([x.shape[-1], 2]))
            return tf.matmul(x, self.kernel)

    return refusal(
        tf, tf.function(Lazy(), input_signature=[tf.TensorSpec([None, None])]).get_concrete_function
    )


def case_one_trace_serves_every_batch(tf):
    traces = []

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def total(x):
        traces.append(x.shape.as_list())
        return tf.reduce_sum(x, axis=0), tf.shape(x)[0]

    return [total(data(n, 2)) for n in (0, 1, 9)], traces


def case_compiled_function_sees_assignments(tf):
    layer = _layers(tf)[0](2)
    call, x = tf.function(layer), data(2, 3)
    before = call(x)
    layer.kernel.assign(np.ones((3, 2), "float32"))
    return before, call(x), refusal(tf, lambda: layer.kernel.assign(np.ones((2, 3), "float32")))


def case_reads_and_writes_keep_program_order(tf):
    v = tf.Variable([1.0, 2.0])

    @tf.function
    def step(x):
        old = v * 1.0
        v.assign_add(x)
        return old, v * 1.0

    earlier = v + 0.0
    return step(tf.constant([1.0, 1.0])), step(tf.constant([0.5, 0.5])), earlier, v


def case_variables_are_found_in_containers(tf):
    class Holder(tf.Module):
        def __init__(self):
            super().__init__()
            tied = tf.Variable(1.0, name="tied")
            self.table = {"b": tf.Variable(2.0, name="b", trainable=False), "a": tied}
            self.again = (tied,)

    holder = Holder()
    return [v.name for v in holder.variables], [v.name for v in holder.trainable_variables]


def case_module_name_scope(tf):
    class MyBlock(tf.Module):
        @tf.Module.with_name_scope
        def __call__(self, x):
            self.gain = tf.Variable(tf.ones(x.shape[-1:]), name="gain")
            return x * self.gain

    block = MyBlock()
    block(tf.zeros([1, 4]))
    return block.gain.name, block.gain.shape.as_list()


def case_tensor_printing_and_dtypes(tf):
    x = tf.constant([[2.0, 0.5]])
    mixed = refusal(tf, lambda: x + tf.constant([1, 2]))
    return str(x), str(x.shape), (x * 2).dtype.name, tf.constant(1).dtype.name, mixed


def case_ensure_shape_checks_at_run_time(tf):
    call = tf.function(
        lambda x: tf.ensure_shape(x, [None, 3]), input_signature=[tf.TensorSpec([None, None])]
    )
    return call(data(2, 3)), refusal(tf, lambda: call(data(2, 4)), "3", "4")


def case_traces_are_relaxed_and_described(tf):
    double = tf.function(lambda x: {"y": x * 2}, reduce_retracing=True, autograph=False)
    counts = []
    for rows in (1, 2, 3, 1):
        double(tf.ones([rows, 2]))
        counts.append(double.experimental_get_tracing_count())
    trace = double.get_concrete_function(tf.TensorSpec([None, 2]))
    (spec,), keywords = trace.structured_input_signature
    return counts, spec.shape.as_list(), keywords, trace.output_dtypes["y"].name


def case_shapes_are_compared(tf):
    shape = tf.TensorShape([None, 2])
    checks = [
        lambda: shape.with_rank_at_most(2),
        lambda: shape.with_rank_at_most(1),
        lambda: shape.assert_same_rank([1]),
        shape.assert_is_fully_defined,
    ]
    others = [tf.TensorShape(dims) for dims in (None, [None, None], [3, 2])]
    return [refusal(tf, check) for check in checks], [shape.is_subtype_of(x) for x in others]
