// Shows the question that the address names, and keeps the address true as it changes.

import { address, read } from "./address.ts";
import { find } from "./dom.ts";
import { Engine } from "./engine.ts";
import { JOBS } from "./fields.ts";
import { Panel } from "./panel.ts";
import type { Job } from "./protocol.ts";
import { hasInput, ofExample, type Question } from "./question.ts";
import * as tab from "./tab.ts";

const engine = new Engine();
const panels = new Map<Job, Panel>();
let current: Panel | undefined;

const latest = (job: Job) => tab.recall(job, "latest") ?? ofExample(job);
const tabLink = (job: Job) => find<HTMLAnchorElement>(document, `#${job}-tab`);

function change(question: Question, step: "new" | "same" = "same", notices: string[] = []): void {
  const { job } = question;
  tab.record(question, step);
  current = panels.get(job) ?? addPanel(job);
  for (const panel of panels.values()) panel.root.hidden = panel !== current;
  for (const other of JOBS) {
    tabLink(other).ariaCurrent = other === job ? "page" : null;
    if (other === job || !tabLink(other).hash.includes("?")) {
      tabLink(other).hash = address(latest(other));
    }
  }
  const replaced = tab.recall(job, "replaced");
  current.show(question, notices, replaced && !isSame(replaced, question) ? replaced : undefined);
}

/** Puts a whole question in place of the job's last, which can then be brought back. */
function open(question: Question, step: "new" | "same" = "new", notices: string[] = []): void {
  const last = latest(question.job);
  if (hasInput(last) && !isSame(last, question)) tab.keep("replaced", last);
  change(question, step, notices);
}

function isSame(one: Question, other: Question): boolean {
  return address(one) === address(other);
}

function addPanel(job: Job): Panel {
  const panel = new Panel(job, engine, { change, open, latest });
  find(document, "main").append(panel.root);
  panels.set(job, panel);
  return panel;
}

async function follow(): Promise<void> {
  const known = tab.ofThisStep();
  if (known) return open(known, "same");
  const { hash } = location;
  const { question, notices } = await read(hash, tab.keptText);
  if (location.hash === hash) open(question, "same", notices);
}

for (const job of JOBS) {
  tabLink(job).onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (current?.job !== job) open(latest(job));
  };
}

let resizing: ReturnType<typeof setTimeout> | undefined;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => current?.refit(), 250);
});
addEventListener("popstate", follow);
follow();
