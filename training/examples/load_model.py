"""Loads one of our models in PyTorch, and prints as JSON what it makes of a position.

usage: load_model.py MODEL_OR_RUN GAME.sgf
"""

import json
import sys
from pathlib import Path

import torch

import tianyuan
import tianyuan.net

net = tianyuan.net.load(sys.argv[1])
game = tianyuan.Game.from_sgf(Path(sys.argv[2]).read_bytes())

with torch.no_grad():
    outputs = net(torch.from_numpy(game.observation("tactical"))[None], game.komi)
priors = outputs.policy[0][torch.from_numpy(game.legal_mask())].softmax(0)

opinion = {
    "win_rate": outputs.win.sigmoid().item(),
    "lead": outputs.lead.item(),
    "priors": dict(zip(game.legal_moves(), priors.tolist(), strict=True)),
    "ownership": (outputs.ownership / 2).tanh().flatten().tolist(),
}
print(json.dumps(opinion))
