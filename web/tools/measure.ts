// Prints the built page's size, and how soon it answers.

import { readdirSync, readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { launch } from "./browser.ts";
import { serve } from "./server.ts";

const RUNS = 7;
const ASK = "#ask?run=5s&compare.max-restart-period=60s";

/** The page's own clock at the first frame with a new answer, and at the first with all its parts. */
type Times = [answer: number, all: number];

const WATCH = `
  window.nextReply = () => new Promise((resolve) => {
    const frame = () => new Promise((drawn) => requestAnimationFrame(() => drawn(performance.now())));
    const has = (selector) => document.querySelector("section:not([hidden]) " + selector);
    let answer;
    const observer = new MutationObserver(() => {
      if (has(".answer:not(.stale, :empty)")) answer ??= frame();
      if (!has("[data-state=done]")) return;
      observer.disconnect();
      resolve(Promise.all([answer, frame()]));
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true });
  });
  window.firstReply = nextReply();`;

function change(page: Page, name: string, text: string): Promise<Times> {
  return page.evaluate(`(async () => {
    const input = document.querySelector('section:not([hidden]) [name="${name}"]');
    const start = performance.now();
    const reply = nextReply();
    input.value = "${text}";
    input.dispatchEvent(new Event("input", { bubbles: true }));
    return (await reply).map((time) => time - start);
  })()`);
}

async function print(title: string, once: (run: number) => Promise<Times>): Promise<void> {
  const runs: Times[] = [];
  for (let run = 0; run < RUNS; run++) runs.push(await once(run));
  const median = (index: 0 | 1) =>
    runs.map((times) => Math.round(times[index])).sort((a, b) => a - b)[RUNS >> 1];
  console.log(`${title}: the answer in ${median(0)} ms, all of it in ${median(1)} ms`);
}

const sizes = readdirSync("dist").map((file) => gzipSync(readFileSync(`dist/${file}`)).length);
console.log(`Download: ${Math.round(sizes.reduce((sum, size) => sum + size) / 1000)} kB with gzip`);
console.log(`Medians of ${RUNS} runs, at a load average of ${loadavg()[0]?.toFixed(1)}:`);

const [browser, server] = await Promise.all([launch(), serve(0)]);

/** Opens the page in a new profile, which has nothing cached. */
async function open(hash: string): Promise<[Page, Times]> {
  for (const context of browser.contexts()) await context.close();
  const page = await browser.newPage();
  await page.addInitScript(WATCH);
  await page.goto(server.url + hash);
  return [page, await page.evaluate<Times>("firstReply")];
}

for (const job of ["paste", "ask", "rollout", "check"]) {
  await print(`Loading #${job}`, async () => (await open(`#${job}`))[1]);
}
const changes: [hash: string, field: string, text: (run: number) => string][] = [
  [ASK, "run", (run) => `${run + 6}s`],
  [ASK, "max-restart-period", (run) => `${run * 10 + 100}s`],
  ["#ask?fault=slow", "healthy-after", (run) => `${run + 45}s`],
  ["#ask?kind=job", "run", (run) => `${run + 6}s`],
  [
    "#rollout?replicas=10&healthy-after=45s&timeout=5m&compare.max-surge=5",
    "replicas",
    (run) => `${run + 8}`,
  ],
  ["#paste", "to", (run) => `${run + 12}`],
  ["#check", "start-time", (run) => `${run + 50}s`],
];
for (const [hash, field, text] of changes) {
  const [page] = await open(hash);
  await print(`Changing ${field} in ${hash}`, (run) => change(page, field, text(run)));
}
await Promise.all([browser.close(), server.close()]);
