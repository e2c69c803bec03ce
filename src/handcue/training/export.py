"""From torch to ONNX, checked against torch; and from float to int8."""

import logging
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from handcue.errors import ModelError
from handcue.pixels import LEVEL_MEAN, LEVEL_SPREAD
from handcue.runtime import Network, Runtime

_INPUT = "pictures"


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantiser print advice that our users cannot act on."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def export(network: nn.Module, samples: Sequence[np.ndarray], outputs: Sequence[str]) -> bytes:
    """Export a network, and check that the graph gives torch's answers.

    Args:
        samples: Input batches. The graph accepts any length along the axes in which they differ.
        outputs: A name for each output.
    """
    network.eval()
    varying = [axis for axis in range(samples[0].ndim) if len({sample.shape[axis] for sample in samples}) > 1]
    with _quietly():
        program = torch.onnx.export(
            network,
            (torch.from_numpy(samples[0]),),
            input_names=[_INPUT],
            output_names=list(outputs),
            dynamic_shapes=(dict.fromkeys(varying, torch.export.Dim.DYNAMIC),),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter records stack traces, which name folders of the machine that ran it.
    graph = model.graph
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # type: ignore[attr-defined]
    exported = model.SerializeToString()
    check_parity(network, exported, samples)
    return exported


def check_parity(network: nn.Module, graph: bytes, samples: Iterable[np.ndarray]) -> None:
    run = Network(graph, Runtime())
    for sample in samples:
        with torch.no_grad():
            expected = network(torch.from_numpy(sample))
        for wanted, got in zip(expected if isinstance(expected, tuple) else [expected], run(sample), strict=True):
            if wanted.shape != got.shape or not np.allclose(got, wanted.numpy(), rtol=1e-2, atol=5e-3):
                raise ModelError("the exported network does not give the answers of the trained one")


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self._feeds = ({_INPUT: batch} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantize(graph: bytes, batches: Iterable[np.ndarray]) -> bytes:
    """Make a network's body int8, with ranges measured on the batches. Its heads and decoding stay in float."""
    model = onnx.load_from_string(graph)
    standardised = _dequantize_input(model.graph)
    # With the input's own scale, the first layer reads the picture's bytes as they are.
    same_scale = {"scale": np.array(1 / LEVEL_SPREAD, np.float32), "zero_point": np.array(LEVEL_MEAN, np.uint8)}
    with tempfile.TemporaryDirectory() as folder, _quietly():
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


def _dequantize_input(graph: onnx.GraphProto) -> str:
    """Replace the float arithmetic of ``standardise`` with one step that ONNX Runtime can fuse away."""
    turn = next(node for node in graph.node if node.op_type == "Transpose")
    standardised = next(node for node in graph.node if node.op_type == "Conv").input[0]
    producers = {output: node for node in graph.node for output in node.output}
    last = node = producers[standardised]
    while (node := producers[node.input[0]]) is not turn:
        graph.node.remove(node)
    graph.initializer.extend(
        onnx.numpy_helper.from_array(value, name)
        for name, value in (("step", np.array(1 / LEVEL_SPREAD, np.float32)), ("zero", np.array(LEVEL_MEAN, np.uint8)))
    )
    last.CopyFrom(onnx.helper.make_node("DequantizeLinear", [turn.output[0], "step", "zero"], [standardised], "input"))
    used = {name for node in graph.node for name in node.input}
    for constant in [constant for constant in graph.initializer if constant.name not in used]:
        graph.initializer.remove(constant)
    return standardised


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
