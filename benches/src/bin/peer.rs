//! The Rust peers: the loop of `simpy_fleet.py` on a general engine, and written out by hand.
//!
//! `peer simcore|simcore-apart|loop PODS` prints the restarts of one day and the seconds taken.

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use simcore::{Event, EventHandler, Simulation, SimulationContext};

const DAY: u64 = 86_400_000;
const RUN: u64 = 5_000;

/// The model that both peers run, in milliseconds.
struct Pod {
    random: Xoshiro256PlusPlus,
    relist: u64,
    check: u64,
    delay: u64,
    finished: u64,
    restarts: u64,
}

impl Pod {
    fn new(seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (relist, check) = (random.next_u64() % 1000, random.next_u64() % 1000);
        Self { random, relist, check, delay: 0, finished: 0, restarts: 0 }
    }

    /// Notes an exit, and returns when the relist notices it.
    fn exit(&mut self, now: u64) -> u64 {
        self.finished = now;
        next_tick(now, self.relist)
    }

    /// Restarts the container, or returns when to try again.
    fn sync(&mut self, now: u64) -> Option<u64> {
        let deadline = self.finished + self.delay;
        if now < deadline {
            let wait = (deadline - now).min(60_000);
            let jitter = (wait * (self.random.next_u64() >> 32)) >> 33;
            return Some(next_tick(now + wait + jitter, self.check));
        }
        self.delay = (2 * self.delay).clamp(10_000, 300_000);
        self.restarts += 1;
        None
    }
}

fn next_tick(now: u64, phase: u64) -> u64 {
    now + 1000 - (now + phase) % 1000
}

fn by_hand(seed: u64) -> u64 {
    let (mut pod, mut now) = (Pod::new(seed), 0);
    while now <= DAY {
        now = pod.exit(now + RUN);
        while let Some(retry) = pod.sync(now) {
            now = retry;
        }
    }
    // The last restart fell after the end of the day.
    pod.restarts - 1
}

#[derive(Clone, serde::Serialize)]
struct Exit;

#[derive(Clone, serde::Serialize)]
struct Sync;

struct Component {
    pod: Pod,
    context: SimulationContext,
}

impl EventHandler for Component {
    fn on(&mut self, event: Event) {
        let now = event.time as u64;
        let next_sync =
            if event.data.is::<Exit>() { Some(self.pod.exit(now)) } else { self.pod.sync(now) };
        match next_sync {
            Some(at) => self.context.emit_self(Sync, (at - now) as f64),
            None => self.context.emit_self(Exit, RUN as f64),
        };
    }
}

fn on_simcore(seeds: std::ops::Range<u64>) -> u64 {
    let mut simulation = Simulation::new(0);
    let add = |seed: u64| {
        let name = seed.to_string();
        let context = simulation.create_context(&name);
        context.emit_self(Exit, RUN as f64);
        let component = Rc::new(RefCell::new(Component { pod: Pod::new(seed), context }));
        simulation.add_handler(&name, component.clone());
        component
    };
    let components: Vec<_> = seeds.map(add).collect();
    simulation.step_until_time(DAY as f64);
    components.iter().map(|component| component.borrow().pod.restarts).sum()
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (peer, pods) = (arguments.next(), arguments.next().and_then(|pods| pods.parse().ok()));
    let began = Instant::now();
    let restarts = match (peer.as_deref(), pods) {
        (Some("simcore"), Some(pods)) => on_simcore(0..pods),
        (Some("simcore-apart"), Some(pods)) => {
            (0..pods).map(|seed| on_simcore(seed..seed + 1)).sum()
        }
        (Some("loop"), Some(pods)) => (0..pods).map(by_hand).sum(),
        _ => {
            eprintln!("usage: peer simcore|simcore-apart|loop PODS");
            return ExitCode::FAILURE;
        }
    };
    println!("{restarts} {}", began.elapsed().as_secs_f64());
    ExitCode::SUCCESS
}
