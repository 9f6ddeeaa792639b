// What each job's form has. A field's name is in links, so it never changes. Most are named as the
// command's flags; crates/web/src/choices.rs says what the others mean.

import type { Job } from "./protocol.ts";

export type Values = Record<string, string>;
type Condition = (values: Values) => boolean;

export interface Field {
  name: string;
  label: string;
  /** Backticks mark code in it. */
  hint?: string;
  control?: "radios" | "tick";
  options?: [value: string, label: string, shownIf?: Condition][];
  /** The word for leaving it blank, which may be typed too. */
  blank?: string;
  /** Its value until it is changed. Like `shownIf`, this sees only the fields above it. */
  initial?: (values: Values) => string;
  shownIf?: Condition;
  /** Whether the second case can have a value of its own. */
  isPaired?: boolean;
  /** Whether it says what to ask of the pod, and nothing of the pod itself. */
  isOfQuestion?: boolean;
  /** Another name of its flag. */
  alias?: string;
}

export interface Layout {
  name: string;
  title: string;
  text: { label: string; rows: number; isRequired: boolean };
  main: Field[];
  more: Field[];
}

/** Before the name of a field of the second case. */
export const SECOND = "compare.";

const is =
  (name: string, ...wanted: string[]): Condition =>
  (values) =>
    wanted.includes(values[name] ?? "");
const paired = (fields: Field[]) => fields.map((field) => ({ ...field, isPaired: true }));
const onlyIf = (shownIf: Condition, fields: Field[]) =>
  fields.map((field) => ({ ...field, shownIf }));

const hasText: Condition = (values) => "text" in values;
const isJob = is("kind", "job", "cronjob");

const version = (blank: string): Field => ({
  name: "kubernetes",
  label: "Kubernetes version",
  blank,
});
const CAP: Field = {
  name: "max-restart-period",
  label: "Cap on the wait",
  hint: "The kubelet's `maxContainerRestartPeriod`",
  blank: "default",
};
const DECAY: Field = {
  name: "reduced-decay",
  label: "Shorter waits",
  hint: "The gate `ReduceDefaultCrashLoopBackOffDecay`",
  blank: "default",
  options: [
    ["true", "on"],
    ["false", "off"],
  ],
};
const flags = (example: string): Field => ({
  name: "flags",
  label: "Other flags",
  hint: `As for the command, such as \`${example}\``,
});
const WORKLOAD: Field = {
  name: "name",
  label: "Which workload",
  hint: "Its name, if the manifest has several",
  shownIf: hasText,
};
const COMPARE: Field = { name: "compare", label: "Compare with a second case", control: "tick" };
const UNTIL: Field = {
  name: "until",
  label: "The chart goes to",
  hint: "A time, such as `2h`. The table follows it.",
  isOfQuestion: true,
};
const SHUTDOWN: Field = {
  name: "shutdown",
  label: "It stops after SIGTERM in",
  hint: "A time, or `never` if it ignores SIGTERM",
};
const FIRST_START: Field = {
  name: "first-start",
  label: "A new pod waits to start",
  hint: "For a node and its image, such as `20s..1m`",
};
const MANIFEST = { label: "Fill in from a manifest", rows: 8, isRequired: false };

const PASTE: Layout = {
  name: "Paste",
  title: "What is my pod doing?",
  text: {
    label: "Paste `kubectl get pods`, `describe pod`, YAML or JSON",
    rows: 6,
    isRequired: true,
  },
  main: [],
  more: [
    { name: "to", label: "Also say when RESTARTS reaches", hint: "A count" },
    {
      name: "now",
      label: "When it was printed",
      hint: "Such as `2024-03-04T10:08:00Z`. Type `now` for the moment at which you pasted it.",
    },
    version("any"),
    CAP,
    DECAY,
    flags("--seed 1"),
  ],
};

const ASK: Layout = {
  name: "Ask",
  title: "When does it restart?",
  text: MANIFEST,
  main: [
    WORKLOAD,
    {
      name: "kind",
      label: "What is it?",
      control: "radios",
      options: [
        ["pod", "A pod"],
        ["job", "A Job"],
        ["cronjob", "A CronJob"],
      ],
      initial: () => "pod",
    },
    {
      name: "fault",
      label: "How does it fail?",
      control: "radios",
      options: [
        ["exits", "Exits"],
        ["hangs", "Hangs"],
        ["slow", "Starts slowly"],
        ["oom", "Runs out of memory"],
        ["pull", "Cannot be pulled"],
        ["other", "Another way"],
        ["none", "Does not fail", isJob],
      ],
      initial: () => "exits",
    },
    {
      name: "when",
      label: "What do you want to know?",
      options: [
        ["restarts", "When RESTARTS reaches a count"],
        ["backoff", "When STATUS first shows a back-off"],
        ["capped", "When the wait reaches its cap"],
        ["ready", "When it becomes Ready"],
        ["failed", "When it fails for good"],
        ["succeeded", "When it succeeds"],
        ["schedule", "How its scheduled runs go", is("kind", "cronjob")],
      ],
      initial: ({ kind, fault }) => {
        if (kind === "cronjob") return "schedule";
        if (fault === "pull") return "backoff";
        if (fault === "none") return "succeeded";
        return kind === "job" ? "failed" : "restarts";
      },
      isOfQuestion: true,
    },
    {
      name: "goal",
      label: "The RESTARTS count",
      initial: () => "10",
      shownIf: is("when", "restarts"),
      isOfQuestion: true,
    },
    COMPARE,
    ...paired([
      {
        name: "run",
        label: "Each run lasts",
        hint: "A time such as `5s`, or a range such as `1s..30s`",
        shownIf: is("fault", "exits", "oom", "other", "none"),
      },
      {
        name: "healthy-until",
        label: "It hangs after",
        hint: "From the start of each run, such as `30s`",
        shownIf: is("fault", "hangs", "other"),
      },
      {
        name: "healthy-after",
        alias: "start-time",
        label: "Its start takes",
        hint: "Until its probes pass, such as `45s`",
        shownIf: is("fault", "slow", "other"),
      },
      ...onlyIf(is("fault", "hangs", "slow"), [
        { name: "liveness.delay", label: "Liveness probe: initialDelaySeconds", blank: "no probe" },
        { name: "liveness.period", label: "Liveness probe: periodSeconds", blank: "no probe" },
        {
          name: "liveness.threshold",
          label: "Liveness probe: failureThreshold",
          blank: "no probe",
        },
      ]),
      {
        name: "liveness",
        label: "Liveness probe",
        hint: "`default`, `none`, or as in `delay=30,period=10,threshold=3`",
        shownIf: is("fault", "other"),
      },
      ...onlyIf(is("when", "schedule"), [
        { name: "schedule", label: "Schedule", hint: "Such as `*/5 * * * *`" },
        {
          name: "concurrency",
          label: "concurrencyPolicy",
          blank: "default",
          options: [
            ["Allow", "Allow"],
            ["Forbid", "Forbid"],
            ["Replace", "Replace"],
          ],
        },
      ]),
      ...onlyIf(isJob, [
        { name: "backoff-limit", label: "backoffLimit", hint: "How often the Job tries again" },
        {
          name: "active-deadline",
          label: "activeDeadlineSeconds",
          hint: "How long the Job may take in all",
          blank: "none",
        },
        {
          name: "restart-policy",
          label: "restartPolicy",
          blank: "default",
          options: [
            ["Never", "Never"],
            ["OnFailure", "OnFailure"],
          ],
        },
      ]),
      version("newest"),
      CAP,
    ]),
  ],
  more: [
    ...paired([
      { name: "exit", label: "Exit code", shownIf: is("fault", "exits", "other") },
      ...onlyIf(is("fault", "slow"), [
        { name: "startup.period", label: "Startup probe: periodSeconds", blank: "no probe" },
        { name: "startup.threshold", label: "Startup probe: failureThreshold", blank: "no probe" },
      ]),
      {
        name: "fixed-at",
        alias: "outage",
        label: "The cause goes away after",
        blank: "never",
      },
      SHUTDOWN,
      FIRST_START,
      DECAY,
      flags("--grace 5s"),
    ]),
    UNTIL,
  ],
};

const ROLLOUT: Layout = {
  name: "Rollout",
  title: "How does a rollout go?",
  text: MANIFEST,
  main: [
    WORKLOAD,
    {
      name: "release",
      label: "The new release",
      control: "radios",
      options: [
        ["good", "Is good"],
        ["exits", "Exits"],
        ["unready", "Is never Ready"],
        ["pull", "Cannot be pulled"],
      ],
      initial: () => "good",
    },
    {
      name: "timeout",
      label: "The deploy tool's timeout",
      hint: "Such as `5m`, as given to kubectl or Helm",
      blank: "none",
    },
    COMPARE,
    ...paired([
      { name: "replicas", label: "Replicas", hint: "For a DaemonSet, its nodes" },
      {
        name: "healthy-after",
        alias: "start-time",
        label: "A pod's start takes",
        hint: "Until its probes pass, such as `45s`",
        shownIf: is("release", "good", "exits"),
      },
      {
        name: "run",
        label: "Each run lasts",
        hint: "Until a new pod exits, such as `5s`",
        shownIf: is("release", "exits"),
      },
      { name: "max-surge", label: "maxSurge", hint: "Extra pods at once, as `2` or `25%`" },
      { name: "max-unavailable", label: "maxUnavailable", hint: "Pods that may be down at once" },
    ]),
  ],
  more: [
    ...paired([
      { name: "min-ready", label: "minReadySeconds" },
      { name: "progress-deadline", label: "progressDeadlineSeconds" },
      SHUTDOWN,
      FIRST_START,
      version("newest"),
      flags("--readiness period=2"),
    ]),
    { name: "first", label: "A first install, with no old pods", control: "tick" },
    UNTIL,
  ],
};

const CHECK: Layout = {
  name: "Check",
  title: "Do probes and Jobs allow enough time?",
  text: { label: "Paste manifests, or the output of `helm template`", rows: 14, isRequired: true },
  main: [
    {
      name: "start-time",
      label: "The slowest start",
      hint: "No probe may kill it. Such as `45s`",
      blank: "not tested",
    },
    {
      name: "outage",
      label: "The longest outage",
      hint: "A Job must outlast it. Such as `5m`",
      blank: "not tested",
    },
  ],
  more: [
    { name: "run-time", label: "A Job's run takes", hint: "When all is well", blank: "not given" },
    { name: "fail-time", label: "A Job's run fails after", hint: "In an outage" },
    { name: "timeout", label: "The deploy tool's timeout", blank: "not tested" },
    { name: "nodes", label: "A DaemonSet's nodes", blank: "not given" },
    version("newest"),
    CAP,
    DECAY,
    flags("--start-time orders/web=2m"),
  ],
};

export const LAYOUTS: Record<Job, Layout> = {
  paste: PASTE,
  ask: ASK,
  rollout: ROLLOUT,
  check: CHECK,
};

export const JOBS = Object.keys(LAYOUTS) as Job[];

export function fieldsOf(job: Job): Field[] {
  return [...LAYOUTS[job].main, ...LAYOUTS[job].more];
}
