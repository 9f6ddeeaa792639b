"""The Python peer: a crash loop with the 1.35 sync rules on SimPy.

`simpy_fleet.py PODS` prints the restarts of one day and the seconds taken.
"""

import math
import random
import sys
import time
from collections.abc import Generator

import simpy

DAY = 86_400


def next_tick(now: float, phase: float) -> float:
    return phase + math.floor(now - phase + 1e-9) + 1


def pod(
    env: simpy.Environment, rng: random.Random, restarts: list[int]
) -> Generator[simpy.Event, None, None]:
    relist, check, delay = rng.random(), rng.random(), 0
    while True:
        yield env.timeout(5)
        finished = env.now
        yield env.timeout(next_tick(finished, relist) - finished)
        while env.now - finished < delay:
            wait = min(finished + delay - env.now, 60) * (1 + rng.random() / 2)
            yield env.timeout(next_tick(env.now + wait, check) - env.now)
        delay = min(2 * delay, 300) or 10
        restarts[0] += 1


def main(pods: int) -> None:
    env, rng, restarts = simpy.Environment(), random.Random(1), [0]
    for _ in range(pods):
        env.process(pod(env, rng, restarts))
    began = time.perf_counter()
    env.run(until=DAY)
    print(restarts[0], time.perf_counter() - began)


if __name__ == "__main__":
    main(int(sys.argv[1]))
