"""Calls, branches, loops, and the lists that loops fill."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.ops import control_flow_util

from ..inputs import ROWS, distinct, normal, scalar, weights
from ..layer import call, layer, raw

_STEPS, _WIDTH = (10, 1000), 64
_SEQUENCE = normal(_STEPS, 4, _WIDTH)
_ORDER = distinct(_STEPS, _STEPS)
_ITEM = [4, _WIDTH]


def _in_tensorflow_1(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def build(*arguments: Any) -> Any:
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = False
        try:
            return function(*arguments)
        finally:
            control_flow_util.ENABLE_CONTROL_FLOW_V2 = True

    return build


def _branch(x: Any, choice: Any) -> Any:
    return tf.cond(choice > 0, lambda: tf.tanh(x), lambda: -x)


def _choose(x: Any, choice: Any) -> Any:
    return tf.switch_case(choice, [lambda: -x, lambda: tf.tanh(x), lambda: x * x])


def _recur(x: Any) -> Any:
    return tf.scan(lambda state, row: tf.tanh(state @ weights(_WIDTH, _WIDTH) + row), x, x[0])


layer("PartitionedCall StatefulPartitionedCall", lambda x: tf.function(lambda y: -y)(x), ROWS)
layer("StatelessIf If", _branch, ROWS, scalar(1))
layer("Switch Merge", _in_tensorflow_1(_branch), ROWS, scalar(1))
layer("StatelessCase Case", _choose, ROWS, scalar(1))
layer(
    "StatelessWhile While TensorListFromTensor TensorListReserve TensorListGetItem "
    "TensorListSetItem TensorListStack",
    _recur,
    _SEQUENCE,
)
layer(
    "Enter Exit LoopCond NextIteration TensorArrayV3 TensorArrayReadV3 TensorArrayWriteV3",
    _in_tensorflow_1(_recur),
    _SEQUENCE,
)


def _listed(x: Any) -> Any:
    return call("TensorListFromTensor", x, _ITEM)


def _stacked(items: Any) -> Any:
    return call("TensorListStack", items, _ITEM, tf.float32)


def _push_all(x: Any) -> Any:
    def push(i: Any, items: Any) -> Any:
        return i + 1, call("TensorListPushBack", items, tf.tanh(x[i]))

    empty = call("EmptyTensorList", _ITEM, -1, tf.float32)
    return _stacked(tf.while_loop(lambda i, _: i < tf.shape(x)[0], push, (0, empty))[1])


def _pop_all(x: Any) -> Any:
    def pop(items: Any, total: Any) -> Any:
        rest, last = call("TensorListPopBack", items, _ITEM, tf.float32)
        return rest, total + last

    start = (_listed(x), tf.zeros(_ITEM))
    return tf.while_loop(lambda items, _: call("TensorListLength", items) > 0, pop, start)[1]


def _lengths(x: Any) -> Any:
    return tf.fill([tf.shape(x, tf.int64)[0] // 2], tf.constant(2, tf.int64))


def _split_list(x: Any) -> Any:
    pieces = call("TensorListSplit", x, [-1, *_ITEM], _lengths(x))
    return call("TensorListConcat", pieces, tf.float32).tensor


@_in_tensorflow_1
def _split_array(x: Any) -> Any:
    array = tf.TensorArray(tf.float32, tf.shape(x)[0] // 2, infer_shape=False)
    whole = array.split(x, _lengths(x)).concat()
    with tf.control_dependencies([whole]), tf.control_dependencies([array.close()]):
        return tf.identity(whole)


@_in_tensorflow_1
def _reorder_array(x: Any, order: Any) -> Any:
    array = tf.TensorArray(tf.float32, tf.size(order), dynamic_size=True).scatter(order, x)
    return array.gather(array.size() - 1 - order)


layer("TensorListPushBack EmptyTensorList", _push_all, _SEQUENCE)
layer("TensorListPopBack TensorListLength", _pop_all, _SEQUENCE)
layer("TensorListSplit TensorListConcat TensorListConcatV2", _split_list, _SEQUENCE)
layer(
    "TensorListGather",
    lambda x, order: call("TensorListGather", _listed(x), order, _ITEM, tf.float32),
    *(_SEQUENCE, _ORDER),
)
layer(
    "TensorListScatterV2 TensorListScatter",
    lambda x, order: _stacked(call("TensorListScatterV2", x, order, _ITEM, -1)),
    *(_SEQUENCE, _ORDER),
)
layer(
    "TensorListScatterIntoExistingList",
    lambda x, order: _stacked(call("TensorListScatterIntoExistingList", _listed(x), -x, order)),
    *(_SEQUENCE, _ORDER),
)
layer(
    "TensorListResize",
    lambda x: _stacked(raw.TensorListResize(input_handle=_listed(x), size=tf.shape(x)[0] - 1)),
    _SEQUENCE,
)
layer("TensorArraySplitV3 TensorArrayConcatV3 TensorArrayCloseV3", _split_array, _SEQUENCE)
layer(
    "TensorArrayScatterV3 TensorArrayGatherV3 TensorArraySizeV3", _reorder_array, _SEQUENCE, _ORDER
)
