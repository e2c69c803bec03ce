"""From an exported float graph to a quicker one in int8."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from handcue.pixels import LEVEL_MEAN, LEVEL_SPREAD
from handcue.training.export import INPUT, quietly

# The arithmetic of ``standardise``, as a quantisation.
_STEP, _ZERO = np.array(1 / LEVEL_SPREAD, np.float32), np.array(LEVEL_MEAN, np.uint8)


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({INPUT: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantize(graph: bytes, batches: Iterable[np.ndarray]) -> bytes:
    """Make a network's body int8, with ranges measured on the batches. Its heads and decoding stay in float."""
    model = onnx.load_from_string(graph)
    _widen_depthwise(model.graph)
    standardised = _rework_input(model.graph)
    # With the input's own scale, the first layer reads the picture's bytes as they are.
    same_scale = {"scale": _STEP, "zero_point": _ZERO}
    with tempfile.TemporaryDirectory() as folder, quietly():
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, source)
        quantization.quantize_static(
            source,
            target,
            _Calibration(batches),
            nodes_to_quantize=_body(model.graph, standardised),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            # Processors without VNNI overflow on full 8-bit weights.
            reduce_range=True,
            extra_options={"CalibMovingAverage": True, "TensorQuantOverrides": {standardised: [same_scale]}},
        )
        return target.read_bytes()


def _rework_input(graph: onnx.GraphProto) -> str:
    """Feed the first convolution (3x3, stride 2) the picture's bytes, four pixels at a time, and name what it reads.

    ONNX Runtime's fast int8 kernels need channels in fours: with three, this layer took a third of the time. The
    answers are the same, since the new kernel holds the old one twice, for two neighbouring outputs.
    """
    nodes, constants = list(graph.node), {constant.name: constant for constant in graph.initializer}
    first = next(node for node in nodes if node.op_type == "Conv")
    activation = next(node for node in nodes if first.output[0] in node.input)
    kernel, bias = (numpy_helper.to_array(constants[name]) for name in first.input[1:])
    count = len(kernel)
    # Output pixel, filter, row, pixel within two groups of four, colour.
    wide = np.zeros((2, count, 3, 8, 3), np.float32)
    wide[0, :, :, 3:6] = wide[1, :, :, 5:8] = kernel.transpose(0, 2, 3, 1)
    added = {
        "in.shape": np.array([0, 0, -1, 12]),
        "in.step": _STEP,
        "in.zero": _ZERO,
        "in.kernel": wide.reshape(2 * count, 3, 2, 12).transpose(0, 3, 1, 2),
        "in.bias": np.tile(bias, 2),
        "in.unpacked": np.array([0, 0, -1, count]),
    }
    steps: list[tuple[str, list[str], dict]] = [
        ("Reshape", ["in.shape"], {}),
        ("Transpose", [], {"perm": [0, 3, 1, 2]}),
        ("DequantizeLinear", ["in.step", "in.zero"], {}),
        ("Conv", ["in.kernel", "in.bias"], {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 1, 1, 0]}),
        (activation.op_type, [], {}),
        ("Transpose", [], {"perm": [0, 2, 3, 1]}),
        ("Reshape", ["in.unpacked"], {}),
        ("Transpose", [], {"perm": [0, 3, 1, 2]}),
    ]
    names = [INPUT, *(f"in.{number}" for number in range(1, len(steps))), activation.output[0]]
    start = [
        helper.make_node(kind, [names[number], *extra], [names[number + 1]], f"in.node{number}", **settings)
        for number, (kind, extra, settings) in enumerate(steps)
    ]
    kept, needed = [], {output.name for output in graph.output}
    for node in reversed(start + [node for node in nodes if node is not activation]):
        if needed.intersection(node.output):
            kept.append(node)
            needed.update(node.input)
    arrays = [*constants.values(), *(numpy_helper.from_array(value, name) for name, value in added.items())]
    used = [array for array in arrays if array.name in needed]
    graph.CopyFrom(helper.make_graph(kept[::-1], graph.name, list(graph.input), list(graph.output), used))
    return names[3]


def _widen_depthwise(graph: onnx.GraphProto) -> None:
    """Add silent channels around each depthwise layer: the fast kernel needs them in sixteens."""
    constants = {constant.name: constant for constant in graph.initializer}
    convolutions = [node for node in graph.node if node.op_type == "Conv"]

    def pad(name: str, axis: int, count: int) -> None:
        array = numpy_helper.to_array(constants[name])
        padded = np.pad(array, [(0, count * (index == axis)) for index in range(array.ndim)])
        constants[name].CopyFrom(numpy_helper.from_array(padded, name))

    # In a MobileNet such a layer lies between the one that expands for it and the one that projects from it.
    for before, layer, after in zip(convolutions, convolutions[1:], convolutions[2:], strict=False):
        group = next(attribute for attribute in layer.attribute if attribute.name == "group")
        if group.i > 1 and (missing := -group.i % 16):
            group.i += missing
            for name in (*before.input[1:], *layer.input[1:]):
                pad(name, 0, missing)
            pad(after.input[1], 1, missing)


def _body(graph: onnx.GraphProto, start: str) -> list[str]:
    """The nodes from ``start`` on that feed a convolution."""
    feeding: set[str] = set()
    for node in reversed(graph.node):
        if node.op_type == "Conv" or feeding.intersection(node.output):
            feeding.update(node.input)
    reached, names = {start}, []
    for node in graph.node:
        if reached.intersection(node.input) and feeding.intersection(node.output):
            reached.update(node.output)
            names.append(node.name)
    return names
