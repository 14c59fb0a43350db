"""Teaches a small PyTorch net 5×5 Go by self-play, and shows that it then beats random play.

A move's advantage is how much more of the final board its side owned than the net expected.
"""

import numpy as np
import torch
from torch import Tensor, nn

import tianyuan

SIZE, GAMES, ROUNDS = 5, 64, 100

torch.manual_seed(0)
net = nn.Sequential(
    nn.Conv2d(17, 16, 3, padding=1), nn.ReLU(),
    nn.Conv2d(16, 16, 3, padding=1), nn.ReLU(),
    nn.Flatten(), nn.Linear(16 * SIZE * SIZE, SIZE * SIZE + 2),
)  # fmt: skip
optimizer = torch.optim.Adam(net.parameters(), 3e-3)
env = tianyuan.BatchEnv(
    GAMES, SIZE, komi=0.5, dtype="float32", autoreset="never", ownership=True, seed=0
)


def judge(step: tianyuan.Step) -> tuple[torch.distributions.Categorical, Tensor]:
    """The policy over the legal moves, and the value for the side to move."""
    outputs = net(torch.from_numpy(step.observation))
    logits = outputs[:, :-1].masked_fill(~torch.from_numpy(step.legal), -1e9)
    return torch.distributions.Categorical(logits=logits), outputs[:, -1]


def train_on_one_batch_of_games() -> None:
    step, turns = env.reset(), []
    while (playing := ~(step.terminated | step.truncated)).any():
        policy, value = judge(step)
        actions = policy.sample()
        sign = torch.tensor(1.0 - 2.0 * step.to_move)
        turns.append((policy.log_prob(actions), value, sign, torch.tensor(playing)))
        step = env.step(actions)
    log_probability, value, sign, weight = map(torch.stack, zip(*turns, strict=True))
    error = sign * torch.tensor(step.ownership.mean((1, 2))) - value
    loss = ((error.square() - error.detach() * log_probability) * weight).sum() / weight.sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


@torch.no_grad()
def wins_against_random_play() -> int:
    step, side = env.reset(), np.arange(GAMES) % 2
    while not (step.terminated | step.truncated).all():
        best = judge(step)[0].logits.argmax(1).numpy()
        step = env.step(np.where(step.to_move == side, best, env.sample_actions()))
    black_wins = step.ownership.sum((1, 2)) > env.komi
    return int((black_wins == (side == 0)).sum())


if __name__ == "__main__":
    print(f"before: {wins_against_random_play()} of {GAMES}")
    for _ in range(ROUNDS):
        train_on_one_batch_of_games()
    print(f"after: {wins_against_random_play()} of {GAMES}")
