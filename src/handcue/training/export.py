"""From torch to ONNX, checked against torch."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from handcue.errors import ModelError
from handcue.runtime import Network, Runtime

INPUT = "pictures"
Sample = np.ndarray | tuple[np.ndarray, ...]


@contextmanager
def quietly() -> Iterator[None]:
    """The exporter and the quantiser print advice that our users cannot act on."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def export(
    network: nn.Module, samples: Sequence[Sample], outputs: Sequence[str], inputs: Sequence[str] = (INPUT,)
) -> bytes:
    """Export a network, and check that the graph gives torch's answers.

    Args:
        samples: Input batches, or tuples of several. The graph takes any length along the axes in which they differ.
        outputs: A name for each output.
    """
    network.eval()
    batches = [sample if isinstance(sample, tuple) else (sample,) for sample in samples]
    varying = [np.flatnonzero(np.ptp([a.shape for a in arrays], axis=0)) for arrays in zip(*batches, strict=True)]
    with quietly():
        program = torch.onnx.export(
            network,
            tuple(map(torch.from_numpy, batches[0])),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=tuple(dict.fromkeys(axes.tolist(), torch.export.Dim.DYNAMIC) for axes in varying),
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


def check_parity(network: nn.Module, graph: bytes, samples: Iterable[Sample]) -> None:
    run = Network(graph, Runtime())
    for sample in samples:
        batch = sample if isinstance(sample, tuple) else (sample,)
        with torch.no_grad():
            expected = network(*map(torch.from_numpy, batch))
        for wanted, got in zip(expected if isinstance(expected, tuple) else [expected], run(*batch), strict=True):
            if wanted.shape != got.shape or not np.allclose(got, wanted.numpy(), rtol=1e-2, atol=5e-3):
                raise ModelError("the exported network does not give the answers of the trained one")
