"""The learner: it trains a policy on the actors' rollouts by PPO, until cart-pole is solved.

npx rankwise run --multi-program examples/cart-pole/learner.py : --nproc-per-node 3 examples/cart-pole/actor.ts
"""

import argparse
import itertools
import sys
from collections import deque
from statistics import mean

import torch
import torch.distributed as dist
from torch import Tensor, nn

HIDDEN, STEPS, ROW = 32, 1024, 7
DISCOUNT, TRACE_DECAY, CLIP = 0.99, 0.95, 0.2
SOLVED_LENGTH, SOLVED_EPISODES = 475, 100

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=0)
seed = parser.parse_args().seed % 2**20
torch.manual_seed(seed)

policy = nn.Sequential(nn.Linear(4, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))
critic = nn.Sequential(nn.Linear(4, 64), nn.Tanh(), nn.Linear(64, 1))
optimizer = torch.optim.Adam([*policy.parameters(), *critic.parameters()], lr=5e-3)


def log_chance(states: Tensor, actions: Tensor) -> Tensor:
    return -nn.functional.binary_cross_entropy_with_logits(
        policy(states)[..., 0], actions, reduction="none"
    )


def advantages_of(values: Tensor, fell: Tensor, ended: Tensor) -> Tensor:
    """Generalized advantage estimation, where a fall has a reward of -1 and all else has none."""
    following = torch.cat([values[:, 1:], values[:, -1:]], dim=1)
    errors = torch.where(ended, torch.where(fell, -1, values), DISCOUNT * following) - values
    for step in reversed(range(STEPS - 1)):
        errors[:, step] += DISCOUNT * TRACE_DECAY * errors[:, step + 1] * ~ended[:, step]
    return errors


def learn(rollouts: Tensor) -> None:
    states, actions = rollouts[..., :4], rollouts[..., 4]
    with torch.no_grad():
        values, before = critic(states)[..., 0], log_chance(states, actions)
        advantages = advantages_of(values, rollouts[..., 5] > 0, rollouts[..., 6] > 0)
        targets = values + advantages
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    for _ in range(10):
        ratios = (log_chance(states, actions) - before).exp()
        gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
        optimizer.zero_grad()
        (nn.functional.mse_loss(critic(states)[..., 0], targets) - gain).backward()
        optimizer.step()


dist.init_process_group("rankwise")
if dist.get_rank() != 0 or dist.get_world_size() < 2:
    sys.exit(f"The learner is rank 0, with actors after it. {__doc__}")
dist.broadcast(torch.tensor([HIDDEN, STEPS, seed], dtype=torch.int32), 0)

rollouts = torch.empty(dist.get_world_size() - 1, STEPS, ROW)
lengths: deque[float] = deque(maxlen=SOLVED_EPISODES)
for update in itertools.count(1):
    dist.broadcast(nn.utils.parameters_to_vector(policy.parameters()).detach(), 0)
    for actor, rollout in enumerate(rollouts, start=1):
        dist.recv(rollout, actor)
    lengths.extend(length for length in rollouts[..., 6].flatten().tolist() if length)
    is_solved = len(lengths) == SOLVED_EPISODES and mean(lengths) >= SOLVED_LENGTH
    dist.broadcast(torch.tensor([is_solved], dtype=torch.uint8), 0)
    if is_solved or update % 5 == 1:
        print(
            f"update {update:3}: the last {len(lengths)} episodes lasted {mean(lengths):.0f} steps"
        )
    if is_solved:
        break
    learn(rollouts)

print(f"Solved after {update * len(rollouts) * STEPS:,} steps")
dist.destroy_process_group()
