"""Google's BlazeFace (short range) and Face Mesh, for grey input.

Both take `(B, 1, S, S)` crops. Layers are declared in the order in which `conversion` meets them
in Google's files, which is how they get their weights.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class BlazeBlock(nn.Module):
    """A depthwise-separable convolution beside a shortcut."""

    def __init__(self, inputs: int, outputs: int, stride: int, activation: nn.Module) -> None:
        super().__init__()
        self.halves = stride == 2
        self.depthwise = nn.Conv2d(inputs, inputs, 3, stride, padding=2 - stride, groups=inputs)
        self.pointwise = nn.Conv2d(inputs, outputs, 1)
        self.activation = activation

    def forward(self, x: Tensor) -> Tensor:
        shortcut = x
        if self.halves:
            # TensorFlow pads a strided convolution on the far sides only.
            x, shortcut = functional.pad(x, (0, 1, 0, 1)), functional.max_pool2d(x, 2)
        x = self.pointwise(self.depthwise(x))
        x[:, : shortcut.shape[1]] += shortcut
        activated: Tensor = self.activation(x)
        return activated


def _detector_stage(*widths: int, stride: int = 2) -> nn.Sequential:
    return nn.Sequential(
        *(
            BlazeBlock(inputs, outputs, 1 if index else stride, nn.ReLU(inplace=True))
            for index, (inputs, outputs) in enumerate(pairwise(widths))
        )
    )


def _mesh_stage(*widths: int, stride: int = 2) -> nn.Sequential:
    return nn.Sequential(
        *(
            BlazeBlock(inputs, outputs, 1 if index else stride, nn.PReLU(outputs))
            for index, (inputs, outputs) in enumerate(pairwise(widths))
        )
    )


def _mesh_head(outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(128, 32, 1),
        nn.PReLU(32),
        _mesh_stage(32, 32, stride=1),
        nn.Conv2d(32, outputs, 3),
        nn.Flatten(),
    )


def _cell_centres(cells: int, anchors_per_cell: int) -> Tensor:
    steps = (torch.arange(cells) + 0.5) / cells - 0.5
    centres = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1)
    return centres.reshape(-1, 2).repeat_interleave(anchors_per_cell, dim=0)


def _by_anchor(fine: Tensor, coarse: Tensor, values: int) -> Tensor:
    maps = [level.permute(0, 2, 3, 1).reshape(len(level), -1, values) for level in (fine, coarse)]
    return torch.cat(maps, dim=1)


class BlazeFace(nn.Module):
    """The detector. Positions are in crop sides from the crop's centre."""

    INPUT_PX = 128
    anchors: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            nn.ZeroPad2d((1, 2, 1, 2)),
            nn.Conv2d(1, 24, 5, stride=2),
            nn.ReLU(inplace=True),
            _detector_stage(24, 24, 28, stride=1),
            _detector_stage(28, 32, 36, 42),
            _detector_stage(42, 48, 56, 64, 72, 80, 88),
        )
        self.fine_boxes = nn.Conv2d(88, 2 * 16, 1)
        self.coarse = _detector_stage(88, 96, 96, 96, 96, 96)
        self.coarse_boxes = nn.Conv2d(96, 6 * 16, 1)
        self.fine_scores = nn.Conv2d(88, 2, 1)
        self.coarse_scores = nn.Conv2d(96, 6, 1)
        anchors = torch.cat([_cell_centres(16, 2), _cell_centres(8, 6)])
        self.register_buffer("anchors", anchors, persistent=False)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From crops in [0, 1], each anchor's score, side, and box centre and two eyes.

        The shapes are `(B, 896)`, `(B, 896)` and `(B, 896, 3, 2)`.
        """
        fine = self.fine(2 * crops - 1)
        coarse = self.coarse(fine)
        logits = _by_anchor(self.fine_scores(fine), self.coarse_scores(coarse), 1)
        boxes = _by_anchor(self.fine_boxes(fine), self.coarse_boxes(coarse), 16)
        pairs = boxes.reshape(len(crops), -1, 8, 2) / self.INPUT_PX
        points = pairs[:, :, [0, 2, 3]] + self.anchors[:, None]
        return logits[..., 0].sigmoid(), pairs[:, :, 1].mean(dim=-1), points


class FaceMesh(nn.Module):
    """The landmark network. Positions are in crop sides from the crop's centre."""

    INPUT_PX = 192
    VERTICES = 468

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.ZeroPad2d((0, 1, 0, 1)),
            nn.Conv2d(1, 16, 3, stride=2),
            nn.PReLU(16),
            _mesh_stage(16, 16, 16, stride=1),
            _mesh_stage(16, 32, 32, 32),
            _mesh_stage(32, 64, 64, 64),
            _mesh_stage(64, 128, 128, 128),
            _mesh_stage(128, 128, 128, 128),
        )
        self.vertices = nn.Sequential(
            _mesh_stage(128, 128, 128, 128), _mesh_head(3 * self.VERTICES)
        )
        self.presence = nn.Sequential(_mesh_stage(128, 128), _mesh_head(1))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """From crops in [0, 1], vertices `(B, 468, 3)` and the logit `(B,)` of a face."""
        features = self.trunk(crops)
        vertices = self.vertices(features).unflatten(1, (self.VERTICES, 3)) / self.INPUT_PX
        vertices[..., :2] -= 0.5
        return vertices, self.presence(features)[:, 0]


class FaceNetworks(nn.Module):
    """The two networks, whose weights are stored together."""

    def __init__(self) -> None:
        super().__init__()
        self.detector = BlazeFace()
        self.mesh = FaceMesh()
