// Records the scenarios of scenarios.json, and writes the CSV files of data/reference.
//   npm run record -- [original] [further] [--out DIRECTORY]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { record } from "./port.mjs";

/**
 * @import { Recording, Scenario } from "./port.mjs"
 * @typedef {(string | number | undefined)[]} Row
 * @typedef {{ file: string, header: string, rows: (pod: Recording, index: number) => Row[] }} Table
 */

const PODS = 40;
const MOST_RESTARTS = 14;
const PODS_WITH_STATUSES = 2;
const STATUS_SECONDS = 1800;

/** @type {(times: number[]) => Row[]} */
const numbered = (times) => times.slice(0, MOST_RESTARTS).map((at, index) => [index + 1, at]);

/** @type {(file: string) => Table} */
const statuses = (file) => ({
  file,
  header: "at_seconds,status,restarts,phase,last_state_finished_seconds",
  rows: (pod, index) =>
    pod.statuses
      .filter(({ at }) => index < PODS_WITH_STATUSES && at <= STATUS_SECONDS)
      .map(({ at, shown, restarts, phase, lastFinished }) => [at, shown, restarts, phase, lastFinished]),
});

/** @type {Record<string, Table[]>} */
const TABLES = {
  original: [
    {
      file: "port-starts.csv",
      header: "restart,start_seconds",
      rows: ({ starts: [first = []] }) => numbered(first.slice(1)),
    },
    statuses("port-statuses.csv"),
  ],
  further: [
    {
      file: "port-further.csv",
      header: "series,number,at_seconds",
      rows: ({ starts, failedPulls, turnedReady }) =>
        Object.entries({
          ...Object.fromEntries(starts.map((times, index) => [`restart-${index}`, times.slice(1)])),
          "failed-pull": failedPulls,
          ready: turnedReady,
        }).flatMap(([series, times]) => numbered(times).map((row) => [series, ...row])),
    },
    statuses("port-further-statuses.csv"),
  ],
};

async function main() {
  const { values, positionals } = parseArgs({
    options: { out: { type: "string", default: "../../data/reference" } },
    allowPositionals: true,
  });
  /** @type {Record<string, Record<string, Scenario>>} */
  const sets = JSON.parse(readFileSync("scenarios.json", "utf8"));
  for (const set of positionals.length > 0 ? positionals : Object.keys(TABLES)) {
    const [scenarios, tables] = [sets[set], TABLES[set]];
    if (!scenarios || !tables) throw new Error(`there is no set "${set}"; use original or further`);
    /** @type {[string, Recording[]][]} */
    const recorded = [];
    for (const [name, scenario] of Object.entries(scenarios)) {
      console.error(`recording ${name}`);
      recorded.push([name, await record(scenario, PODS)]);
    }
    for (const { file, header, rows } of tables) {
      const lines = recorded.flatMap(([name, pods]) =>
        pods.flatMap((pod, index) => rows(pod, index).map((row) => `${[name, index, ...row]}\n`)),
      );
      writeFileSync(join(values.out, file), `scenario,pod,${header}\n${lines.join("")}`);
    }
  }
}

// The paused clusters would keep Node alive.
main().then(() => process.exit());
