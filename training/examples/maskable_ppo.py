"""sb3-contrib's MaskablePPO learns 5×5 Go against random moves, with no wrapper of its own.

After each stretch it prints the training's mean reward, and the wins of fresh games as the board
counts.
"""

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO

import tianyuan
import tianyuan.gymnasium

GAMES, STRETCHES, STEPS = 400, 4, 8192


def wins(agent: MaskablePPO) -> int:
    games = tianyuan.BatchEnv(GAMES, 5, komi=0.5, autoreset="never", seed=0)
    step = games.reset()
    while not (step.terminated | step.truncated).all():
        own, _ = agent.predict(step.observation, action_masks=step.legal)
        step = games.step(np.where(step.to_move == 0, own, games.sample_actions()))
    return int((step.black_lead > 0).sum())


if __name__ == "__main__":
    env = gymnasium.make("tianyuan/Go-v0", size=5, komi=0.5)
    agent = MaskablePPO(
        "MlpPolicy", env, 1e-3, n_steps=1024, batch_size=256, stats_window_size=GAMES, seed=0
    )
    for _ in range(STRETCHES):
        agent.learn(STEPS, reset_num_timesteps=False)
        reward = np.mean([episode["r"] for episode in agent.ep_info_buffer or []])
        print(f"{agent.num_timesteps} steps: reward {reward:+.2f}, {wins(agent)} wins of {GAMES}")
