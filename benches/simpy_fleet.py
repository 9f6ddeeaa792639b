"""The Python peer: crash loops with the 1.35 sync rules on SimPy.

`simpy_fleet.py plain|liveness|two PODS` prints the restarts of one day and the seconds taken.
"""

import math
import random
import sys
import time
from collections.abc import Callable, Generator

import simpy

DAY = 86_400
Process = Generator[simpy.Event, None, None]


def next_tick(now: float, phase: float) -> float:
    return phase + math.floor(now - phase + 1e-9) + 1


class Pod:
    """Each container is a process of its own, which is less than a kubelet does."""

    def __init__(self, env: simpy.Environment, rng: random.Random) -> None:
        self.env, self.rng, self.restarts = env, rng, 0
        self.relist, self.check = rng.random(), rng.random()

    def back_off(self, finished: float, delay: int) -> Process:
        while self.env.now - finished < delay:
            wait = min(finished + delay - self.env.now, 60) * (1 + self.rng.random() / 2)
            yield self.env.timeout(next_tick(self.env.now + wait, self.check) - self.env.now)
        self.restarts += 1

    def crashing(self, run: int) -> Process:
        delay = 0
        while True:
            yield self.env.timeout(run)
            finished = self.env.now
            yield self.env.timeout(next_tick(finished, self.relist) - finished)
            yield from self.back_off(finished, delay)
            delay = min(2 * delay, 300) or 10

    def killed_by_liveness(self) -> Process:
        delay, previous_exit = 0, 0.0
        while True:
            for _ in range(3):
                yield self.env.timeout(10 - self.env.now % 10)
            # The sync that kills judges the wait from the exit before this one.
            finished = self.env.now
            yield from self.back_off(finished, delay if finished - previous_exit < delay else 0)
            delay, previous_exit = min(2 * delay, 300) or 10, finished


CASES: dict[str, Callable[[Pod], list[Process]]] = {
    "plain": lambda pod: [pod.crashing(5)],
    "liveness": lambda pod: [pod.killed_by_liveness()],
    "two": lambda pod: [pod.crashing(5), pod.crashing(45)],
}


def main(case: str, count: int) -> None:
    env, rng = simpy.Environment(), random.Random(1)
    pods = [Pod(env, rng) for _ in range(count)]
    for pod in pods:
        for process in CASES[case](pod):
            env.process(process)
    began = time.perf_counter()
    env.run(until=DAY)
    print(sum(pod.restarts for pod in pods), time.perf_counter() - began)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
