"""ONNX Runtime: devices and threads."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import onnxruntime

from handcue.errors import ModelError, UsageError, reason

Device = Literal["cpu", "cuda"]
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


@dataclass(frozen=True)
class Runtime:
    """Where networks run."""

    threads: int = 1
    device: Device = "cpu"

    def __post_init__(self) -> None:
        if not isinstance(self.threads, int) or not 1 <= self.threads <= 256:
            raise UsageError(f"threads must be a whole number from 1 to 256, not {self.threads!r}")
        if self.device not in _PROVIDERS:
            raise UsageError(f'device must be "cpu" or "cuda", not {self.device!r}')
        if _PROVIDERS[self.device] not in onnxruntime.get_available_providers():
            raise UsageError("this ONNX Runtime has no CUDA provider: install onnxruntime-gpu in its place")


class Network:
    """An ONNX graph. Calls from several threads are safe."""

    def __init__(self, graph: bytes, runtime: Runtime) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = runtime.threads
        options.log_severity_level = 4
        # Idle threads would otherwise spin between frames, on the cores that decode them.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        provider = _PROVIDERS[runtime.device]
        try:
            self._session = onnxruntime.InferenceSession(graph, options, [provider], enable_fallback=False)
        except Exception as error:  # Its errors share no narrower base.
            raise ModelError(f"a network cannot be loaded: {reason(error)}") from error
        if provider not in self._session.get_providers():
            raise ModelError("CUDA could not be started: check the GPU's driver and the CUDA libraries")
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, *batches: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._outputs, dict(zip(self._inputs, batches, strict=True)))
