//! Seeded pairs of rule and scenario, for the comparison with promtool.

use crashloop_alert::{Monitoring, Rule};
use crashloop_analysis::Case;
use crashloop_kernel::{
    ConcurrencyPolicy, Container, CreateFailure, CronJob, Deployment, Exit, Job, Probe,
    RestartPolicy, Setup, Span, Workload,
};
use crashloop_kube::manifest::schedule;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::{crashing, time};

pub(crate) const FUNCTIONS: [&str; 15] = [
    "rate",
    "irate",
    "increase",
    "delta",
    "changes",
    "min_over_time",
    "max_over_time",
    "sum_over_time",
    "avg_over_time",
    "count_over_time",
    "last_over_time",
    "present_over_time",
    "absent_over_time",
    "idelta",
    "resets",
];
pub(crate) const FIELDS: [&str; 10] = [
    "restarts_total",
    "waiting",
    "waiting_reason",
    "terminated",
    "terminated_reason",
    "last_terminated_reason",
    "last_terminated_exitcode",
    "last_terminated_timestamp",
    "running",
    "ready",
];
pub(crate) const ARITHMETIC: [&str; 7] = ["+", "-", "*", "/", "%", "^", "atan2"];
pub(crate) const COMPARISONS: [&str; 6] = ["==", "!=", ">", ">=", "<", "<="];
pub(crate) const AGGREGATIONS: [&str; 5] = ["sum", "avg", "max", "min", "count"];
/// Each is put around an expression, at the `@`.
pub(crate) const WRAPPERS: [&str; 19] = [
    "abs(@ - 2)",
    "ceil(@ / 3)",
    "floor(@ / 3)",
    "sgn(@ - 1)",
    "round(@ / 2)",
    "round(@, 0.3)",
    "clamp(@, 1, 2)",
    "clamp_min(@, 1)",
    "clamp_max(@, 1)",
    "sort_desc(@)",
    "absent(@ > 0)",
    "vector(scalar(@))",
    "topk by (pod) (1, @)",
    "bottomk(1, @)",
    "(time() / 300 > @)",
    "(@ - time() % 7)",
    "(sum(@) or vector(0))",
    r#"label_replace(@, "container", "x${1}y$2", "pod", "(.)(.*)")"#,
    r#"label_join(@, "service", "/", "namespace", "container")"#,
];

pub(crate) struct Pair {
    pub case: Case,
    pub is_rollout: bool,
    pub rule: Rule,
    pub monitoring: Monitoring,
    pub lag: Span,
}

struct Dice {
    rng: TestRng,
    /// Whether the container that fails is an init container or a sidecar.
    init: bool,
    kind: &'static str,
}

pub(crate) fn pair(seed: u64, prometheus: &str) -> Pair {
    let key: Vec<u8> = seed.to_le_bytes().into_iter().cycle().take(32).collect();
    let mut dice =
        Dice { rng: TestRng::from_seed(RngAlgorithm::ChaCha, &key), init: false, kind: "" };
    let mut setup = dice.setup();
    let expr = dice.condition(2);
    let mut rule = Rule::new("Generated", &expr).unwrap_or_else(|error| panic!("{expr}: {error}"));
    rule.hold = dice.time(&["0s", "0s", "45s", "1m", "2m", "5m"]);
    rule.keep_firing_for = dice.time(&["0s", "0s", "0s", "30s", "100s", "4m"]);
    rule.interval = (dice.below(5) == 0).then(|| dice.time(&["20s", "1m"]));
    rule.query_offset = dice.time(&["0s", "0s", "0s", "0s", "0s", "50s"]);

    let mut monitoring = Monitoring::default();
    monitoring.prometheus = prometheus.parse().unwrap();
    monitoring.scrape = dice.time(&["10s", "15s", "30s", "30s", "30s", "1m", "1m", "6m"]);
    monitoring.evaluate = dice.time(&["15s", "30s", "30s", "1m"]);
    monitoring.until = time("40m");
    setup.workload.set_replicas(1 + dice.below(3) as u32);
    let lag = dice.time(&["0s", "0s", "1s", "7500ms", "14s"]);
    let is_rollout = setup.workload.has_rollout() && dice.below(2) == 0;
    Pair { case: Case::new(setup).unwrap(), is_rollout, rule, monitoring, lag }
}

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.below(choices.len())]
    }

    fn time(&mut self, choices: &[&str]) -> Span {
        time(self.pick(choices))
    }

    fn setup(&mut self) -> Setup {
        let run = self.pick(&["0s", "5s", "40s", "100s", "6m", "1s..3m", "exp:1m", "2s,2s,11m,2s"]);
        let mut app = crashing(Container::new("app"), run);
        app.exit = [Exit::Code(1), Exit::OutOfMemory, Exit::SUCCESS][self.below(3)];
        let mut setup = Setup::new(vec![app]);
        match self.below(12) {
            0 | 1 => setup.containers.insert(0, crashing(Container::init("migrate"), run)),
            2 | 3 => setup.containers.insert(0, crashing(Container::sidecar("proxy"), run)),
            4 | 5 => setup.containers.push(crashing(Container::new("worker"), "20s..2m")),
            6 => {
                setup.containers[0].liveness = Some(Probe::default());
                setup.containers[0].healthy_after = "forever".parse().unwrap();
            }
            7 => setup.containers[0].obstruction = Some(CreateFailure::Pull),
            8 => {
                setup.containers[0].exit = Exit::Code(1);
                setup.restart_policy =
                    [RestartPolicy::Never, RestartPolicy::OnFailure][self.below(2)];
                setup.workload = Workload::Job(Job::default());
            }
            9 => {
                setup.containers[0].exit = Exit::Code(1);
                setup.restart_policy = RestartPolicy::Never;
                let mut cron_job = CronJob::new(schedule("*/7 * * * *").unwrap(), Job::default());
                cron_job.concurrency = ConcurrencyPolicy::ALL[self.below(3)];
                setup.workload = Workload::CronJob(cron_job);
                setup.broken_at = Some(time("10m").into());
                setup.containers[0].run_when_fixed = Some(time("1m").into());
            }
            _ => {}
        }
        self.init = setup.containers[0].name != "app";
        if setup.workload == Workload::Pod && self.below(3) == 0 {
            let workloads = [
                Workload::StatefulSet(Default::default()),
                Workload::Deployment(Deployment::default()),
            ];
            setup.workload = workloads[self.below(2)].clone();
            setup.deleted_at = Some(self.time(&["7m", "20m"]));
        }
        self.kind = setup.workload.kind();
        setup.version = self.pick(&["1.30", "1.37"]).parse().unwrap();
        setup.fixed_at = (self.below(4) == 0).then(|| time("22m").into());
        setup
    }

    /// A metric of one container, perhaps with a matcher.
    fn container_metric(&mut self) -> String {
        let init = if self.init && self.below(8) > 0 { "init_" } else { "" };
        let field = if self.below(4) == 0 { FIELDS[0] } else { self.pick(&FIELDS) };
        let matchers = match field {
            "waiting_reason" => self.pick(&[
                "",
                r#"{reason="CrashLoopBackOff"}"#,
                r#"{reason=~"Crash.*|Err.*"}"#,
                r#"{reason!="ContainerCreating"}"#,
            ]),
            _ if field.ends_with("reason") => self.pick(&["", r#"{reason!~"Compl.*"}"#]),
            _ => self.pick(&["", "", "", r#"{container!="worker"}"#, r#"{namespace="shop"}"#]),
        };
        format!("kube_pod_{init}container_status_{field}{matchers}")
    }

    fn pod_metric(&mut self) -> String {
        let metric = self.pick(&[
            r#"kube_pod_status_ready{condition="true"}"#,
            r#"kube_pod_status_ready{condition="false"}"#,
            r#"kube_pod_status_phase{phase="Running"}"#,
            r#"{__name__="kube_pod_status_phase", phase="Pending"}"#,
        ]);
        metric.to_owned()
    }

    fn workload_metric(&mut self) -> &'static str {
        self.pick(match self.kind {
            "Job" => &["kube_job_status_failed", "kube_job_status_active", "kube_job_failed"],
            "CronJob" => {
                &["kube_cronjob_status_active", "kube_job_status_failed", "kube_job_owner"]
            }
            "StatefulSet" => &["kube_statefulset_status_replicas_ready"],
            _ => &["kube_deployment_status_replicas_available", "kube_deployment_status_condition"],
        })
    }

    fn read(&mut self, metric: &str) -> String {
        let offset = self.pick(&["", "", "", " offset 1m", " offset 100s"]);
        if self.below(4) == 0 {
            return format!("{metric}{offset}");
        }
        let range = self.pick(&["1m", "100s", "2m", "5m", "5m", "10m", "1h"]);
        format!("{}({metric}[{range}]{offset})", self.pick(&FUNCTIONS))
    }

    fn leaf(&mut self) -> String {
        let metric = match self.below(16) {
            0 => self.pod_metric(),
            1 => self.pick(&["kube_pod_status_phase", "kube_pod_status_ready"]).to_owned(),
            2..8 if self.kind != "Pod" => self.workload_metric().to_owned(),
            _ => self.container_metric(),
        };
        self.read(&metric)
    }

    fn operator(&mut self) -> String {
        match self.below(4) {
            0 => format!("{} bool", self.pick(&COMPARISONS)),
            1 => self.pick(&COMPARISONS).to_owned(),
            _ => self.pick(&ARITHMETIC).to_owned(),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let inner = self.value(depth - 1);
        let (operator, number) = (self.operator(), self.pick(&["1", "2", "0.5", "60 * 5", "3"]));
        match self.below(20) {
            0 => format!("({inner} {operator} {number})"),
            1 => format!("({number} {operator} {inner})"),
            2 => format!("-{inner}"),
            3 | 4 => {
                let grouping = self.pick(&[
                    "",
                    "by (pod)",
                    "by (cluster, namespace, pod, container)",
                    "by (reason)",
                    "without (uid, reason)",
                    "without (container)",
                ]);
                format!("{} {grouping} ({inner})", self.pick(&AGGREGATIONS))
            }
            5 => {
                let matching = self.pick(&["", "on (uid, container)", "ignoring (reason)"]);
                format!("({inner} {operator} {matching} {})", self.leaf())
            }
            6 | 7 => {
                let metric = self.pod_metric();
                let one = self.read(&metric);
                let taken = self.pick(&["()", "(phase)", "(condition, reason)"]);
                match self.below(3) {
                    0 => format!("({one} {operator} on (uid) group_right {taken} {inner})"),
                    _ => format!("({inner} {operator} on (uid) group_left {taken} {one})"),
                }
            }
            8..14 => self.pick(&WRAPPERS).replace('@', &inner),
            14 | 15 => {
                let range = self.pick(&["[5m:1m]", "[3m:]", "[10m:45s] offset 1m"]);
                format!("{}(({inner} / 3){range})", self.pick(&FUNCTIONS))
            }
            16 => {
                let (metric, taken) =
                    [("owner", "owner_kind"), ("info", "node, pod_ip")][self.below(2)];
                let one = format!("topk by (uid) (1, kube_pod_{metric})");
                format!("({inner} {operator} on (uid) group_left ({taken}) {one})")
            }
            _ => inner,
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        if depth > 0 && self.below(4) == 0 {
            let operator = self.pick(&["and", "or", "unless"]);
            let matching = self.pick(&["", "on (pod)", "ignoring (reason)", "on ()"]);
            let (left, right) = (self.condition(depth - 1), self.condition(0));
            return format!("{left} {operator} {matching} {}", right.replace("namespace=", "job="));
        }
        let value = self.value(depth);
        match self.below(5) {
            0 | 1 => format!("{value} {} {}", self.pick(&COMPARISONS), self.pick(&["0", "1", "2"])),
            // These two turn an error in a late digit into another state.
            2 | 3 => format!("({value} * 9973.7) % 2 > 0.7"),
            _ => format!("{value} * 60 * 5 {} 1", self.pick(&COMPARISONS)),
        }
    }
}
