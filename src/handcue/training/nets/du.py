"""Du and Tan's 29x29 network."""

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from handcue.training.loop import Trainable
from handcue.training.nets.parts import standardise

SIZE = 29


class ScaledTanh(nn.Module):
    """LeCun's scaling, which the network that Du follows uses."""

    def forward(self, values: Tensor) -> Tensor:
        return 1.7159 * (values * (2 / 3)).tanh()


class DuNet(Trainable):
    """Five and ten 5x5 filters and 100 hidden units. Pooling rounds up: 29, 25, 13, 9, 5."""

    def __init__(self, classes: int, paper: bool) -> None:
        super().__init__()
        activation = ScaledTanh if paper else nn.ReLU
        # Evening out each crop makes pale skin and dim light look like any other.
        layers: list[nn.Module] = [] if paper else [nn.InstanceNorm2d(1, eps=0.01)]
        for inputs, outputs in ((1, 5), (5, 10)):
            # Batch normalisation folds into the filters on export.
            layers += [nn.Conv2d(inputs, outputs, 5), *[nn.BatchNorm2d(outputs)] * (not paper)]
            layers += [nn.MaxPool2d(2, ceil_mode=True), activation()]
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(250, 100), activation(), nn.Linear(100, classes))

    def forward(self, crops: Tensor) -> Tensor:
        return self.layers(standardise(crops)).softmax(1)

    def losses(self, *batch: Tensor) -> dict[str, Tensor]:
        crops, classes = batch
        return {"loss": cross_entropy(self.layers(standardise(crops)).float(), classes)}
