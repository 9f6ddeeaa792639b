// Runs one scenario on Webernetes, ngrok's in-process TypeScript port of the kubelet.
// It starts no container and opens no socket: everything runs on the port's virtual clock.
import { BaseImage, Cluster, newLatencyProvider } from "@ngrok/webernetes";

/** @import { ProcessContext, V1Container, V1Pod, V1Probe } from "@ngrok/webernetes" */

/**
 * How a container behaves. Times are seconds.
 * @typedef {object} Behaviour
 * @property {number[]} [runs] The length of each run, the last repeating. Without it, it stays up.
 * @property {number} [exit] Its exit code; 1 by default.
 * @property {number} [healthyAfter] Probes fail until this long into a run; by default for ever.
 * @property {boolean} [hangs] A failing probe uses its whole timeout.
 * @property {number} [shutdown] From SIGTERM to exit.
 * @property {boolean} [missingImage]
 * @property {V1Probe} [startupProbe]
 * @property {V1Probe} [livenessProbe]
 * @property {V1Probe} [readinessProbe]
 *
 * @typedef {object} Scenario
 * @property {number} seconds How long to record.
 * @property {Behaviour[]} containers
 * @property {boolean} [patched] See bundle.mjs.
 *
 * @typedef {object} Status The first container's, as kubectl would show it.
 * @property {number} at
 * @property {string} shown
 * @property {number} restarts
 * @property {string} phase
 * @property {number} [lastFinished]
 *
 * @typedef {object} Recording One pod's. Times are seconds since its creation.
 * @property {number} born The clock at its creation, in milliseconds.
 * @property {number[][]} starts Each container's, with its first run.
 * @property {number[]} failedPulls
 * @property {number[]} turnedReady Noted only where there is a readiness probe.
 * @property {boolean} ready
 * @property {Status[]} statuses
 */

const STEP_MS = 50;
// A young kubelet adds a random wait before the first probe.
const WARM_UP_MS = 130_000;

/**
 * @param {Scenario} scenario
 * @param {number} count How many pods to record.
 * @returns {Promise<Recording[]>}
 */
export async function record(scenario, count) {
  /** @type {Map<string | undefined, Recording>} */
  const pods = new Map();
  const latencyProvider = newLatencyProvider({
    containerTerminationLatency: (_, { container }) =>
      1000 * (scenario.containers[Number(container.name)]?.shutdown ?? 0),
  });
  const cluster = new Cluster({ latencyProvider });
  /** @param {Recording} pod */
  const age = (pod) => (cluster.clock.nowMs() - pod.born) / 1000;

  class App extends BaseImage {
    static imageName = "app";
    static imageVersion = "1";
    defaultCommand = ["run"];

    /** @type {(ctx: ProcessContext, argv: readonly string[]) => Promise<number>} */
    async exec(ctx, [command, name, index]) {
      const pod = pods.get(name);
      const starts = pod?.starts[Number(index)];
      const behaviour = scenario.containers[Number(index)];
      if (!pod || !starts || !behaviour) throw new Error(`no container ${index} in pod ${name}`);
      const { runs, exit = 1, healthyAfter = Infinity, hangs } = behaviour;
      if (command === "probe") {
        if (age(pod) >= (starts.at(-1) ?? Infinity) + healthyAfter) return 0;
        return hangs ? ctx.waitUntilKilled() : 1;
      }
      const run = runs?.[starts.length] ?? runs?.at(-1);
      starts.push(age(pod));
      if (run === undefined) return ctx.waitUntilKilled();
      await ctx.sleep(1000 * run);
      return exit;
    }
  }

  /** @param {number} ms */
  async function advance(ms) {
    for (let done = 0; done < ms; done += STEP_MS) {
      cluster.clock.step(STEP_MS);
      await new Promise(setImmediate);
    }
  }

  cluster.registerImage(App);
  await cluster.init();
  cluster.clock.pause();
  await advance(WARM_UP_MS);
  cluster.informer("pods", (_, { metadata, status }) => {
    const pod = pods.get(metadata?.name);
    if (pod && status) noteStatus(pod, age(pod), status);
  });
  cluster.informer("events", (type, { involvedObject, message }) => {
    const pod = pods.get(involvedObject.name);
    if (pod && type !== "delete" && message?.startsWith("Failed to pull")) pod.failedPulls.push(age(pod));
  });
  for (let copy = 0; copy < count; copy++) {
    const name = `pod-${copy}`;
    const [born, starts] = [cluster.clock.nowMs(), scenario.containers.map(() => [])];
    pods.set(name, { born, starts, failedPulls: [], turnedReady: [], ready: false, statuses: [] });
    void cluster.apply([manifest(name, scenario)]);
    // Pods are born at random phases of the kubelet's one-second loops.
    await advance(STEP_MS * (1 + Math.floor(Math.random() * 19)));
  }
  await advance(1000 * scenario.seconds);
  const probed = scenario.containers.some(({ readinessProbe }) => readinessProbe);
  return [...pods.values()].map((pod) => (probed ? pod : { ...pod, turnedReady: [] }));
}

/**
 * @param {string} name
 * @param {Scenario} scenario
 */
function manifest(name, { containers, patched }) {
  /** @type {(behaviour: Behaviour, index: number) => V1Container} */
  const container = (behaviour, index) => {
    /** @param {V1Probe} [timing] */
    const probe = (timing) => timing && { ...timing, exec: { command: ["probe", name, `${index}`] } };
    return {
      name: `${index}`,
      image: behaviour.missingImage ? "missing:1" : "app:1",
      command: ["run", name, `${index}`],
      startupProbe: probe(behaviour.startupProbe),
      livenessProbe: probe(behaviour.livenessProbe),
      readinessProbe: probe(behaviour.readinessProbe),
    };
  };
  return /** @type {const} */ ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, labels: { patched: patched ? "true" : "" } },
    spec: { containers: containers.map(container), terminationGracePeriodSeconds: 30 },
  });
}

/**
 * @param {Recording} pod
 * @param {number} at
 * @param {NonNullable<V1Pod["status"]>} status
 */
function noteStatus(pod, at, { conditions = [], containerStatuses: [first] = [], phase = "" }) {
  const ready = conditions.some(({ type, status }) => type === "Ready" && status === "True");
  if (ready && !pod.ready) pod.turnedReady.push(at);
  pod.ready = ready;
  if (!first) return;

  const { state, lastState, restartCount: restarts } = first;
  const ended = state?.terminated && (state.terminated.exitCode ? "Error" : "Completed");
  const shown = state?.waiting?.reason ?? ended ?? "Running";
  const before = pod.statuses.at(-1);
  if (before?.shown === shown && before.restarts === restarts && before.phase === phase) return;
  const finished = lastState?.terminated?.finishedAt;
  const lastFinished = finished && (+new Date(finished) - pod.born) / 1000;
  pod.statuses.push({ at, shown, restarts, phase, lastFinished });
}
