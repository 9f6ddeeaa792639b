//! `with_*` methods, so that a scenario can be written as one expression.

use crate::{
    Container, CreateFailure, Distribution, Exit, Job, KubeletConfig, Probe, RestartPolicy, Setup,
    Span, Version, Workload,
};

/// One method for each field listed. An optional field takes its bare value.
macro_rules! builders {
    ($type:ident { $($method:ident($field:ident: $value:ty);)* }) => {
        impl $type {$(
            #[doc = concat!("Sets [`Self::", stringify!($field), "`].")]
            #[must_use]
            pub fn $method(mut self, $field: $value) -> Self {
                self.$field = $field.into();
                self
            }
        )*}
    };
}

builders!(Container {
    with_run(run: Distribution);
    with_exit(exit: Exit);
    with_failure_rate(failure_rate: f64);
    with_run_when_fixed(run_when_fixed: Distribution);
    with_healthy_after(healthy_after: Distribution);
    with_healthy_until(healthy_until: Distribution);
    with_startup(startup: Probe);
    with_liveness(liveness: Probe);
    with_readiness(readiness: Probe);
    with_probe_hangs(probe_hangs: bool);
    with_post_start(post_start: Distribution);
    with_pre_stop(pre_stop: Distribution);
    with_shutdown(shutdown: Distribution);
    with_restart_policy(restart_policy: RestartPolicy);
    with_create_failure(obstruction: CreateFailure);
});

builders!(Probe {
    with_initial_delay(initial_delay: Span);
    with_period(period: Span);
    with_timeout(timeout: Span);
    with_failure_threshold(failure_threshold: u32);
    with_success_threshold(success_threshold: u32);
    with_grace(grace: Span);
});

builders!(Job {
    with_backoff_limit(backoff_limit: u32);
    with_active_deadline(active_deadline: Span);
});

builders!(Setup {
    with_restart_policy(restart_policy: RestartPolicy);
    with_grace(grace: Span);
    with_active_deadline(active_deadline: Span);
    with_workload(workload: Workload);
    with_version(version: Version);
    with_kubelet(kubelet: KubeletConfig);
    with_first_start(first_start: Distribution);
    with_start_lag(start_lag: Distribution);
    with_fixed_at(fixed_at: Distribution);
    with_deleted_at(deleted_at: Span);
    with_node_lost_at(node_lost_at: Span);
    with_kubelet_restarted_at(kubelet_restarted_at: Span);
});
