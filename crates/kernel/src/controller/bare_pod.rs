//! A pod with no controller. Whoever deletes it is taken to create it again.

use super::control_loop::Controller;
use crate::context::Context;
use crate::pods::{Pods, Stage};
use crate::{Instant, PodId};

pub(super) struct BarePod;

impl BarePod {
    pub(super) fn start(pods: &mut Pods, cx: &mut Context<'_, '_>) -> Self {
        pods.create(Instant::ZERO, (0, 0), None, cx);
        Self
    }
}

impl Controller for BarePod {
    fn due(&self) -> Instant {
        Instant::NEVER
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        if pods.state(id).stage == Stage::Gone {
            pods.create(now, (0, 0), Some(id), cx);
        }
    }

    fn sync(&mut self, _: Instant, _: &mut Pods, _: &mut Context<'_, '_>) {}
}
