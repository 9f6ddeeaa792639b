// The examples. A job opens on its first. Their names are in links, so they never change.

import describe from "../../data/pastes/describe.txt";
import pods from "../../data/pastes/get-pods.txt";
import migrate from "../../data/samples/release/migrate.yaml";
import orders from "../../data/samples/release/orders.yaml";
import search from "../../data/samples/release/search.yaml";
import type { Values } from "./fields.ts";
import type { Job } from "./protocol.ts";

export interface Example {
  name: string;
  label: string;
  values?: Values;
  text?: string;
}

const row = `\
NAME        READY  STATUS            RESTARTS     AGE
orders-7d9  0/1    CrashLoopBackOff  9 (86s ago)  24m
`;

export const EXAMPLES: Record<Job, [Example, ...Example[]]> = {
  paste: [
    { name: "row", label: "one pod", text: row },
    { name: "pods", label: "many pods", text: pods },
    { name: "describe", label: "describe", text: describe },
  ],
  ask: [
    {
      name: "caps",
      label: "two caps",
      values: { run: "5s", compare: "true", "compare.max-restart-period": "60s" },
    },
    { name: "job", label: "a Job", values: { kind: "job", run: "5s", "backoff-limit": "4" } },
    {
      name: "cron",
      label: "a CronJob",
      values: {
        kind: "cronjob",
        fault: "none",
        run: "4m..7m",
        schedule: "*/5 * * * *",
        concurrency: "Forbid",
      },
    },
    { name: "slow", label: "slow start", values: { fault: "slow", "healthy-after": "45s" } },
  ],
  rollout: [
    {
      name: "surges",
      label: "two surges",
      values: {
        timeout: "5m",
        compare: "true",
        replicas: "10",
        "healthy-after": "45s",
        "max-surge": "1",
        "max-unavailable": "0",
        "compare.max-surge": "50%",
      },
    },
    {
      name: "bad",
      label: "a bad release",
      values: { release: "unready", timeout: "5m", replicas: "10" },
    },
  ],
  check: [
    {
      name: "release",
      label: "a small release",
      values: { "start-time": "45s", outage: "5m" },
      text: [orders, migrate, search].join("---\n"),
    },
  ],
};
