"""The named cases."""

from workloads import (
    CAP,
    DECAY,
    INSTANT,
    NEVER,
    RULES,
    Json,
    app,
    case,
    container,
    failure_policy,
    hook,
    indexed,
    liveness,
    readiness,
    restart_rule,
    sidecar,
    startup,
)

LIVE, READY = liveness(), readiness()


def lacking_port(*kinds: str) -> Json:
    return {f"{kind}Probe": {"httpGet": {"port": "http"}} for kind in kinds}


def loops() -> list[Json]:
    """The ordinary loops, which are recorded on every release."""
    crash, dead = app(runs=[5]), app(LIVE, healthyAfter=NEVER)
    a, b = container("a", runs=[5]), container("b", runs=[5])
    done = container("first", runs=[0.001], exits=[0])
    return [
        case("instant-exit", app(runs=[INSTANT]), seconds=1500),
        case("run-0.3s", app(runs=[0.3])),
        case("run-5s", crash, seconds=1500),
        case("run-60s-exit-0", app(runs=[60], exits=[0]), seconds=900),
        case("run-400s", app(runs=[400]), seconds=4200),
        case("run-595s", app(runs=[595]), seconds=2000),
        case("reset-midway", app(runs=[2, 2, 2, 2, 2, 660, 2]), seconds=1100),
        case("start-error", app(fails="start")),
        case("missing-image", app(fails="pull"), seconds=900),
        case("missing-config", app(fails="config"), seconds=200),
        case("fixed-crash", crash, fixedAt=200),
        case("fixed-pull", app(fails="pull"), fixedAt=200),
        case("liveness", dead, seconds=1200),
        case("liveness-delay-45", app(liveness(45, 5), healthyAfter=NEVER), seconds=900),
        case("liveness-ignores-term", app(LIVE, healthyAfter=NEVER, shutdown=NEVER), seconds=900),
        case("liveness-slow-stop", app(LIVE, healthyAfter=NEVER, shutdown=4)),
        case(
            "liveness-hangs", app(liveness(timeoutSeconds=5), healthyAfter=NEVER, probeHangs=True)
        ),
        case("liveness-just-too-slow", app(LIVE, healthyAfter=26), seconds=200),
        case("liveness-and-readiness", app(LIVE | READY, healthyAfter=NEVER)),
        case("startup", app(startup(0, 10, 6), healthyAfter=NEVER), seconds=900),
        case("startup-then-exit", app(startup(0, 5, 10) | LIVE, healthyAfter=18, runs=[45])),
        case("readiness-then-exit", app(READY, healthyAfter=8, runs=[40])),
        case("two-containers", a, container("b", runs=[45])),
        case("two-one-completes", container("a", runs=[20], exits=[0]), b),
        case("beside-a-steady-one", container("a"), b),
        case("kill-blocks-sibling", container("a", LIVE, healthyAfter=NEVER, shutdown=NEVER), b),
        case("crash-beside-missing-image", a, container("b", fails="pull")),
        case("init-crashes", app(), init=[container("migrate", runs=[5])]),
        case("second-init-crashes", app(), init=[done, container("second", runs=[INSTANT])]),
        case("init-then-crash", crash, init=[container("migrate", runs=[12], exits=[0])]),
        case("sidecar-crashes", app(), init=[sidecar(runs=[5])]),
        case("sidecar-exits-0", app(), init=[sidecar(runs=[5], exits=[0])]),
        case("sidecar-and-app-crash", app(runs=[30]), init=[sidecar(runs=[5])], seconds=900),
        case("sidecar-liveness", app(), init=[sidecar("side", LIVE, healthyAfter=NEVER)]),
        case(
            "sidecar-startup", app(), init=[sidecar("side", startup(0, 5, 4), healthyAfter=NEVER)]
        ),
        case("on-failure", crash, policy="OnFailure"),
        case("never-liveness", dead, policy="Never", seconds=100),
        case("one-completes", container("a", runs=[1], exits=[0]), b, policy="Never", seconds=60),
        case("job-never", crash, job={}, seconds=750),
        case("job-on-failure", crash, policy="OnFailure", job={}),
        case("job-parallel", app(runs=[30]), job={"parallelism": 2, "completions": 2}, seconds=600),
        case(
            "job-init-fails",
            app(),
            init=[container("migrate", runs=[3])],
            policy="OnFailure",
            job={"backoffLimit": 4},
            seconds=200,
        ),
        case("job-deadline", app(shutdown=NEVER), job={"activeDeadlineSeconds": 60}, seconds=150),
        case(
            "job-with-sidecar",
            crash,
            init=[sidecar(shutdown=10)],
            job={"backoffLimit": 3},
            seconds=200,
        ),
        case(
            "rollout-never-ready",
            app(READY, healthyAfter=NEVER, runs=[5]),
            kind="Deployment",
            seconds=650,
        ),
        case("deployment-pod-deleted", crash, kind="Deployment", deletedAt=200, seconds=300),
    ]


def behaviours(release: int) -> list[Json]:
    """All else, which is recorded on the oldest release and the newest."""
    groups = [apps(), outages(), hooks(), jobs(), disruptions(), rules(release), settings(release)]
    return [one for group in groups for one in group]


def apps() -> list[Json]:
    slow_probe = readiness(0, 5, 3, timeoutSeconds=8)
    deadline = {"activeDeadlineSeconds": 45}
    return [
        case("out-of-memory", app(runs=[20], outOfMemory=True), seconds=300),
        case("hang", app(liveness(5, 5), healthyUntil=30, shutdown=NEVER)),
        case("hang-times-out", app(liveness(timeoutSeconds=5), healthyUntil=43, probeHangs=True)),
        case("hang-unready", app(READY, healthyUntil=43), seconds=150),
        case(
            "hang-unready-times-out", app(slow_probe, healthyUntil=43, probeHangs=True), seconds=150
        ),
        case(
            "hang-all-probes",
            app(startup(0, 5, 10) | LIVE | readiness(0, 5), healthyAfter=12, healthyUntil=63),
        ),
        case(
            "readiness-hangs-at-first", app(slow_probe, healthyAfter=22, probeHangs=True, runs=[60])
        ),
        case("readiness-race", app(readiness(0, 20), runs=[50])),
        case("readiness-twice", app(readiness(5, 10, successThreshold=2), runs=[50])),
        case("flaky", app(runs=[5], failureRate=0.7), seconds=200, copies=40),
        case(
            "flaky-init",
            app(),
            init=[container("migrate", runs=[5], failureRate=0.7)],
            seconds=200,
            copies=40,
        ),
        case("slow-pull-kills", app(LIVE, healthyAfter=26), firstPull=18.5, seconds=200),
        case("slow-pull-spares", app(LIVE, healthyAfter=26), firstPull=11, seconds=200),
        case(
            "probe-grace",
            app(liveness(terminationGracePeriodSeconds=5), healthyAfter=NEVER, shutdown=NEVER),
            seconds=300,
        ),
        case(
            "missing-port",
            app(lacking_port("liveness", "readiness"), healthyAfter=NEVER),
            seconds=205,
        ),
        case(
            "missing-port-startup",
            app(LIVE | lacking_port("startup"), healthyAfter=NEVER),
            seconds=105,
        ),
        case(
            "two-kills-at-one-tick",
            container("a", LIVE, healthyAfter=NEVER),
            container("b", LIVE, healthyAfter=NEVER, shutdown=NEVER),
            seconds=200,
        ),
        case(
            "beside-a-probed-one-that-is-done",
            container("a", LIVE, runs=[12], exits=[0]),
            container("b", runs=[5]),
            policy="OnFailure",
            seconds=200,
        ),
        case("pod-deadline", app(shutdown=5), pod=deadline, seconds=200),
        case("pod-deadline-in-loop", app(runs=[5]), pod={"activeDeadlineSeconds": 70}, seconds=200),
    ]


def outages() -> list[Json]:
    outage: Json = {"brokenAt": 100, "fixedAt": 250}
    return [
        case("outage-crash", app(runs=[5]), **outage),
        case("outage-liveness", app(LIVE | READY, healthyAfter=NEVER), **outage),
        case("outage-readiness", app(READY, healthyAfter=NEVER), **outage),
        case("outage-hang", app(LIVE, healthyUntil=33), **outage),
        case("outage-sidecar", app(), init=[sidecar(runs=[5])], **outage),
        case("outage-job", app(runs=[2], runWhenFixed=120), job={}, seconds=600, **outage),
        case(
            "outage-job-gives-up",
            app(runs=[2], runWhenFixed=120),
            job={"backoffLimit": 3},
            seconds=300,
            **outage,
        ),
        case("broken-for-good", app(runs=[5]), brokenAt=100, seconds=300),
        case("fixed-config", app(fails="config"), fixedAt=100, seconds=200),
        case("fixed-init", app(), init=[container("migrate", runs=[5])], fixedAt=60, seconds=200),
        case(
            "fixed-unready-crash",
            app(READY, healthyAfter=NEVER, runs=[50]),
            fixedAt=70,
            seconds=200,
        ),
        case("fixed-hang", app(READY, healthyUntil=33), fixedAt=100, seconds=200),
    ]


def hooks() -> list[Json]:
    short_grace = {"terminationGracePeriodSeconds": 10}
    return [
        case("pre-stop", app(LIVE | hook("preStop", 20), healthyAfter=NEVER)),
        case(
            "pre-stop-ignores-term",
            app(LIVE | hook("preStop"), healthyAfter=NEVER, preStop=12, shutdown=NEVER),
        ),
        case(
            "pre-stop-outlasts-grace",
            app(LIVE | hook("preStop"), healthyAfter=NEVER, preStop=60, shutdown=NEVER),
            pod=short_grace,
        ),
        case(
            "pre-stop-deleted",
            app(hook("preStop", 15), shutdown=5),
            kind="StatefulSet",
            deletedAt=30,
            seconds=100,
        ),
        case("post-start", app(hook("postStart", 15), runs=[40])),
        case(
            "post-start-liveness", app(LIVE | hook("postStart"), postStart=25, healthyAfter=NEVER)
        ),
        case("post-start-fails", app(hook("postStart"), fails="hook")),
        case(
            "post-start-fails-slowly",
            container("a", hook("postStart") | LIVE, fails="hook", postStart=4, shutdown=NEVER),
            container("b", runs=[45]),
            seconds=300,
        ),
        case(
            "post-start-fails-until-fixed",
            app(hook("postStart"), fails="hook"),
            fixedAt=60,
            seconds=200,
        ),
        case(
            "post-start-fails-job",
            app(hook("postStart"), fails="hook"),
            job={"backoffLimit": 2},
            seconds=100,
        ),
        case("post-start-outlasts-run", app(hook("postStart", 15), runs=[5]), seconds=300),
        case(
            "post-start-blocks-sibling",
            container("a", hook("postStart", 20), runs=[45]),
            container("b", runs=[5]),
            seconds=300,
        ),
    ]


def jobs() -> list[Json]:
    crash, exits_42 = app(runs=[5]), app(runs=[5], exits=[42])
    flaky, stubborn = app(runs=[5], failureRate=0.5), app(shutdown=NEVER)
    limit = {"backoffLimit": 3}
    return [
        case("job-completes", app(runs=[10], exits=[0]), job={"completions": 3}, seconds=100),
        case(
            "job-completes-with-sidecar",
            app(runs=[10], exits=[0]),
            init=[sidecar(shutdown=10)],
            job={},
            seconds=100,
        ),
        case("job-sidecar-crashes", app(), init=[sidecar(runs=[5])], job={}, seconds=200),
        case("job-fixed", app(runs=[5], runWhenFixed=30), job={}, fixedAt=60, seconds=200),
        case("job-fixed-on-failure", crash, policy="OnFailure", job={}, fixedAt=60, seconds=200),
        case("job-flaky", flaky, job=limit, seconds=150, copies=60),
        case("job-flaky-on-failure", flaky, policy="OnFailure", job=limit, seconds=100, copies=60),
        case("job-flaky-parallel", flaky, job={"parallelism": 2, "completions": 4}, seconds=150),
        case("job-fail-job", exits_42, job=failure_policy("FailJob", 42), seconds=60),
        case(
            "job-fail-job-unmatched", crash, job=limit | failure_policy("FailJob", 42), seconds=150
        ),
        case(
            "job-fail-job-init",
            app(),
            init=[container("migrate", runs=[3])],
            job=failure_policy("FailJob", 42, "NotIn", containerName="migrate"),
            seconds=60,
        ),
        case("job-ignore", exits_42, job=limit | failure_policy("Ignore", 42), seconds=200),
        case("job-count", exits_42, job=limit | failure_policy("Count", 42), seconds=150),
        case("job-replace-terminating", stubborn, job={}, deletedAt=30, seconds=150),
        case(
            "job-replace-failed",
            stubborn,
            job={"podReplacementPolicy": "Failed"},
            deletedAt=30,
            seconds=150,
        ),
        case("job-per-index", crash, job=indexed(3, 3, 2), seconds=150),
        case("job-per-index-in-turn", crash, job=indexed(3, 1, 1), seconds=150),
        case(
            "job-max-failed-indexes", crash, job=indexed(5, 2, 1, maxFailedIndexes=2), seconds=150
        ),
        case(
            "job-fail-index",
            exits_42,
            job=indexed(3, 1, 2) | failure_policy("FailIndex", 42),
            seconds=100,
        ),
        case(
            "job-pod-deadline",
            app(),
            pod={"activeDeadlineSeconds": 20},
            job={"backoffLimit": 2},
            seconds=360,
        ),
        case(
            "job-on-failure-slow-stop",
            app(runs=[40], shutdown=NEVER),
            policy="OnFailure",
            job={"backoffLimit": 2},
            seconds=200,
        ),
    ]


def disruptions() -> list[Json]:
    crash, slow_stop = app(runs=[5]), app(runs=[100], shutdown=10)
    brief = {
        "tolerations": [{"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 30}]
    }
    return [
        case(
            "deployment-slow-stop",
            app(shutdown=NEVER),
            kind="Deployment",
            deletedAt=30,
            seconds=100,
        ),
        case("statefulset-deleted", crash, kind="StatefulSet", deletedAt=80, seconds=200),
        case(
            "statefulset-sidecar-stops-last",
            slow_stop,
            init=[sidecar(shutdown=10)],
            kind="StatefulSet",
            deletedAt=60,
            seconds=150,
        ),
        case(
            "statefulset-two-sidecars",
            slow_stop,
            kind="StatefulSet",
            deletedAt=60,
            seconds=150,
            init=[sidecar("first", shutdown=NEVER), sidecar("second", shutdown=7)],
        ),
        case(
            "deleted-mid-kill",
            app(LIVE, healthyAfter=NEVER, shutdown=NEVER),
            kind="StatefulSet",
            deletedAt=45,
            seconds=150,
        ),
        case("kubelet-restart", crash, kubeletRestartedAt=250),
        case("kubelet-restart-mid-run", app(runs=[60]), kubeletRestartedAt=230),
        case("kubelet-restart-liveness", app(LIVE, healthyAfter=NEVER), kubeletRestartedAt=105),
        case(
            "kubelet-restart-ready",
            app(READY | startup(0, 5, 10), healthyAfter=12),
            kubeletRestartedAt=60,
            seconds=120,
        ),
        case(
            "kubelet-restart-slow-start",
            app(LIVE | startup(0, 10, 30), healthyAfter=200),
            kubeletRestartedAt=60,
            seconds=400,
        ),
        case(
            "kubelet-restart-unready",
            app(readiness(0, 20), healthyAfter=NEVER),
            kubeletRestartedAt=60,
            seconds=120,
        ),
        case(
            "kubelet-restart-mid-kill",
            app(LIVE, healthyAfter=NEVER, shutdown=NEVER),
            kubeletRestartedAt=45,
            seconds=200,
        ),
        case("kubelet-restart-pull", app(fails="pull"), kubeletRestartedAt=200),
        case(
            "kubelet-restart-init",
            app(),
            init=[container("migrate", runs=[5])],
            kubeletRestartedAt=250,
        ),
        case("node-lost-deployment", crash, kind="Deployment", nodeLostAt=70, seconds=520),
        case(
            "node-lost-statefulset",
            app(),
            kind="StatefulSet",
            pod=brief,
            nodeLostAt=30,
            seconds=200,
        ),
        case("node-lost-job", app(), job={}, pod=brief, nodeLostAt=30, seconds=200),
        case(
            "node-lost-job-on-failure",
            crash,
            policy="OnFailure",
            job={},
            nodeLostAt=100,
            seconds=600,
        ),
    ]


def rules(release: int) -> list[Json]:
    gate: Json = {"featureGates": {RULES: True} if release < 35 else {}, "seconds": 300}
    steady = container("b", shutdown=4)
    restarts = [
        case("rule-restarts", app(restart_rule(42), runs=[5], exits=[42]), policy="Never", **gate),
        case(
            "rule-after-probe-kill",
            app(LIVE | restart_rule(143), healthyAfter=NEVER),
            policy="Never",
            **gate,
        ),
        case("new-sandbox", app(LIVE | restart_rule(143), healthyAfter=NEVER), **gate),
        case(
            "new-sandbox-with-init",
            app(LIVE | restart_rule(143), healthyAfter=NEVER),
            init=[container("migrate", runs=[8], exits=[0]), sidecar()],
            **gate,
        ),
        case("rule-unmatched", app(restart_rule(42), runs=[5]), **gate),
        case(
            "container-never", container("a", {"restartPolicy": "Never"}, runs=[5]), steady, **gate
        ),
        case(
            "init-never",
            app(),
            init=[container("migrate", {"restartPolicy": "Never"}, runs=[5])],
            **gate,
        ),
    ]
    if release < 36:
        return restarts
    everything = restart_rule(1, "RestartAllContainers")
    migrate = container("migrate", runs=[8], exits=[0])
    return restarts + [
        case("restart-all", container("a", everything, runs=[20]), steady, **gate),
        case("restart-all-alone", app(everything, runs=[5]), **gate),
        case("restart-all-with-init", app(everything, runs=[20]), init=[migrate], **gate),
        case(
            "restart-all-by-sidecar",
            app(shutdown=NEVER),
            policy="Never",
            **gate,
            init=[migrate, sidecar("side", everything, runs=[30])],
        ),
    ]


def settings(release: int) -> list[Json]:
    cap: Json = {"featureGates": {CAP: True} if release < 35 else {}, "maxRestartPeriodSeconds": 30}
    decay: Json = {"featureGates": {DECAY: True}}
    sync: Json = {"syncFrequencySeconds": 4}
    return [
        case("sync-frequency-run-5s", app(runs=[5]), **sync),
        case("sync-frequency-missing-config", app(fails="config"), seconds=100, **sync),
        case("sync-frequency-unready", app(readiness(0, 20), healthyAfter=23), seconds=60, **sync),
    ] + [
        one
        for name, setting in (("cap-30s", cap), ("decay", decay))
        for one in (
            case(f"{name}-instant-exit", app(runs=[INSTANT]), seconds=300, **setting),
            case(f"{name}-run-5s", app(runs=[5]), **setting),
            case(f"{name}-liveness", app(LIVE, healthyAfter=NEVER), **setting),
            case(f"{name}-missing-image", app(fails="pull"), seconds=200, **setting),
        )
    ]
