"""AlphaZero with a PyTorch net of your own. Tianyuan plays, searches, stores and rates.

usage: alphazero.py RUN [--minutes 10]
"""

import argparse
import time
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

import tianyuan

PLANES, WIDTH, BATCH, REUSE, RATE = 24, 32, 128, 3, 0.006
OPPONENT = Path(__file__).parent.parent / "models" / "9x9.safetensors"


class Block(nn.Sequential):
    def __init__(self) -> None:
        first, second = (nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(2))
        super().__init__(nn.ReLU(), first, nn.ReLU(inplace=True), second)

    def forward(self, trunk: Tensor) -> Tensor:
        return torch.add(trunk, super().forward(trunk))


class Net(nn.Module):
    """Heads on any body that turns the planes into `WIDTH` features of each point."""

    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body, self.points = body, nn.Linear(WIDTH, 2)
        self.board = nn.Sequential(nn.Linear(WIDTH, 64), nn.ReLU(), nn.Linear(64, 3))

    def forward(self, observation: NDArray[Any], legal: NDArray[Any]) -> tuple[Tensor, ...]:
        planes = torch.from_numpy(observation).contiguous(memory_format=torch.channels_last) / 16
        features = self.body(planes).relu().flatten(2).transpose(1, 2)
        moves, owners = self.points(features).unbind(2)
        passing, bias, sureness = self.board(features.mean(1)).unbind(1)
        logits = torch.cat([moves, passing[:, None]], 1).masked_fill(~torch.tensor(legal), -1e9)
        # Every point has a target for its owner, so a value that counts them is learnt early.
        lead = owners.tanh().sum(1) + 8 * (planes[:, 13, 0, 0] - planes[:, 14, 0, 0])
        return logits, (bias + lead.detach() * sureness.sigmoid() / 5).tanh(), lead, owners.tanh()


def losses(net: Net, batch: tianyuan.Samples) -> dict[str, Tensor]:
    logits, value, _, owners = net(batch.observation, batch.legal)
    return {
        "loss/policy": functional.cross_entropy(logits, torch.from_numpy(batch.policy)),
        "loss/value": functional.mse_loss(value, torch.from_numpy(batch.value)),
        "loss/owners": 3
        * functional.mse_loss(owners, torch.from_numpy(batch.ownership).flatten(1)),
    }


def main(body: nn.Module) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--steps", type=int, default=10**9, help="stops it sooner")
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--games", type=int, default=100, help="for each match at the end")
    given, net = parser.parse_args(), Net(body)
    given.run.mkdir(parents=True)
    optimizer, evaluate = (
        torch.optim.AdamW(net.parameters(), betas=(0.9, 0.98)),
        torch.no_grad()(net),
    )
    settings = {"selfplay.komi_spread": 3, "selfplay.candidates": 4, "search.score_weight": 0.25}
    with tianyuan.SelfPlay(
        128,
        given.size,
        simulations=12,
        planes="trainer",
        run=given.run,
        settings=settings,
        threads=1,
    ) as play:
        replay, start, steps = tianyuan.Replay(planes="trainer"), time.monotonic(), 0
        while (
            passed := max((time.monotonic() - start) / 60 / given.minutes, steps / given.steps)
        ) < 1:
            leaves = play.leaves()
            play.answer(*evaluate(leaves.observation, leaves.legal))
            replay.add(play.finished())
            while (steps + 1) * BATCH <= REUSE * replay.seen:
                steps += 1
                optimizer.param_groups[0]["lr"] = RATE * min(steps / 50, 1.03 - passed)
                optimizer.zero_grad()
                terms = losses(net, replay.sample(BATCH))
                torch.stack(list(terms.values())).sum().backward()
                optimizer.step()
                play.log(steps, {name: loss.item() for name, loss in terms.items()})
        torch.save(net.state_dict(), given.run / "net.pt")
        print(
            "against random:",
            tianyuan.match(
                evaluate, "random", given.games, size=given.size, visits=16, planes="trainer"
            ),
        )
        print("against 9x9@1:", play.rate(evaluate, f"{OPPONENT}@1", given.games, visits=100))


if __name__ == "__main__":
    main(nn.Sequential(nn.Conv2d(PLANES, WIDTH, 3, padding=1), Block(), Block(), Block()))
