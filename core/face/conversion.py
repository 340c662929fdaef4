"""Turning Google's TensorFlow Lite files into weights for `networks`."""

from collections.abc import Iterator

import numpy as np
import tflite
import torch
from torch import Tensor, nn

_DTYPES = {tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.FLOAT32: "<f4"}
_COLOURS = 3


def load_tflite(network: nn.Module, flatbuffer: bytes) -> None:
    """Fill `network` with a file's weights, which must match its layers in order and shape."""
    weights = _Graph(flatbuffer).weights()
    network.load_state_dict(dict(zip(network.state_dict(), weights, strict=True)))


class _Graph:
    def __init__(self, flatbuffer: bytes) -> None:
        self._model = tflite.Model.GetRootAs(flatbuffer)
        self._graph = self._model.Subgraphs(0)
        operators = map(self._graph.Operators, range(self._graph.OperatorsLength()))
        self._producers = {operator.Outputs(0): operator for operator in operators}

    def weights(self) -> Iterator[Tensor]:
        """Each layer's weights in PyTorch's layout, one output's whole path after another's."""
        seen: set[int] = set()
        for output in self._graph.OutputsAsNumpy():
            yield from self._weights_behind(output, seen)

    def _weights_behind(self, tensor: int, seen: set[int]) -> Iterator[Tensor]:
        if tensor in seen or tensor not in self._producers:
            return
        seen.add(tensor)
        operator = self._producers[tensor]
        inputs = operator.InputsAsNumpy()
        for source in inputs:
            yield from self._weights_behind(source, seen)

        match self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode():
            case tflite.BuiltinOperator.CONV_2D:
                kernel = self._constant(inputs[1]).permute(0, 3, 1, 2)
                # A grey image feeds every colour alike, so one summed channel does the same work.
                yield kernel.sum(dim=1, keepdim=True) if kernel.shape[1] == _COLOURS else kernel
                yield self._constant(inputs[2])
            case tflite.BuiltinOperator.DEPTHWISE_CONV_2D:
                yield self._constant(inputs[1]).permute(3, 0, 1, 2)
                yield self._constant(inputs[2])
            case tflite.BuiltinOperator.PRELU:
                yield self._constant(inputs[1]).flatten()

    def _constant(self, index: int) -> Tensor:
        if index in self._producers:  # Half-precision weights pass through a DEQUANTIZE.
            index = self._producers[index].Inputs(0)
        tensor = self._graph.Tensors(index)
        values = self._model.Buffers(tensor.Buffer()).DataAsNumpy().view(_DTYPES[tensor.Type()])
        return torch.from_numpy(values.astype(np.float32).reshape(tensor.ShapeAsNumpy()))
