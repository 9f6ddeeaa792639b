// What this tab remembers, and no other: each step of its history holds its whole question, and the
// session holds each job's latest one, and the one that it last replaced.

import { address } from "./address.ts";
import { JOBS } from "./fields.ts";
import type { Job } from "./protocol.ts";
import type { Question } from "./question.ts";

const SLOTS = ["latest", "replaced"] as const;
type Slot = (typeof SLOTS)[number];

const RETRY_MS = 500;

const questions = new Map<string, Question>();
let retry: ReturnType<typeof setTimeout> | undefined;

export function recall(job: Job, slot: Slot): Question | undefined {
  const key = `crashloop ${job} ${slot}`;
  try {
    return questions.get(key) ?? JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined; // Storage is switched off.
  }
}

export function keep(slot: Slot, question: Question): void {
  const key = `crashloop ${question.job} ${slot}`;
  questions.set(key, question);
  try {
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify(question));
  } catch {
    // Storage is full or switched off. The history still has the question.
  }
}

export function keptText(id: string): string {
  const all = JOBS.flatMap((job) => SLOTS.map((slot) => recall(job, slot)));
  return all.find((question) => question?.textId === id)?.text ?? "";
}

/** The question of this step of the history, unless the step was made by following a link. */
export function ofThisStep(): Question | undefined {
  clearTimeout(retry);
  const question: Question | null = history.state;
  return question && address(question) === location.hash ? question : undefined;
}

export function record(question: Question, step: "new" | "same"): void {
  clearTimeout(retry);
  keep("latest", question);
  const hash = address(question);
  try {
    history[step === "new" ? "pushState" : "replaceState"](question, "", hash);
  } catch {
    // Seen below: while a key is held down, some browsers throw, and others do nothing.
  }
  if (location.hash !== hash) retry = setTimeout(() => record(question, step), RETRY_MS);
}
