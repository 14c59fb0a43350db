"""`alphazero.py` with a small transformer, in which each point is a token, in place of its body.

usage: transformer.py RUN [--minutes 10]
"""

import torch
from alphazero import PLANES, WIDTH, main
from torch import Tensor, nn


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Conv2d(PLANES, WIDTH, 3, padding=1)
        self.places = nn.Parameter(torch.randn(WIDTH, 25, 25) / 10)
        layer = nn.TransformerEncoderLayer(
            WIDTH, 2, 2 * WIDTH, dropout=0, batch_first=True, norm_first=True
        )
        self.layers = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)

    def forward(self, planes: Tensor) -> Tensor:
        tokens = self.embedding(planes) + self.places[:, : planes.shape[2], : planes.shape[3]]
        mixed: Tensor = self.layers(tokens.flatten(2).transpose(1, 2))
        return mixed.transpose(1, 2).reshape_as(tokens)


if __name__ == "__main__":
    main(Transformer())
