// Each job gives what the command gives. These run in Firefox too.

import assert from "node:assert/strict";
import { asFiles, assertAnswers, run, sample, visit, words } from "./page.ts";

visit("it opens on an explained example, with a timeline", async (page) => {
  await page.open();
  await assertAnswers(page, "crashloop explain pasted.txt", await page.text());
  assert.match(await page.save("Save chart as SVG"), /^<svg.*next restart/is);
  assert.ok(await page.job.locator(".example").isVisible());
});

for (const name of ["get-pods.txt", "describe.txt", "pods.json", "watch.txt"]) {
  visit(`paste explains ${name} as the command does`, async (page) => {
    const text = sample(`pastes/${name}`);
    await page.open("#paste");
    await page.fill({ to: "100", flags: "--seed 7", text });
    const command = "crashloop explain pasted.txt --to 100 --seed 7";
    assert.deepEqual(await page.commands(), [command]);
    await assertAnswers(page, command, text);
    assert.equal(await page.save("Save table as CSV"), run(`${command} -o csv`, asFiles(text)));
  });
}

/** What a user chooses and types, and the command that asks the same. */
const QUESTIONS: [choices: string[], fields: Record<string, string>, command: string][] = [
  [[], { run: "1s..30s", goal: "7", flags: "--seed 7" }, "when 7 --run 1s..30s --seed 7"],
  [
    ["Compare with a second case"],
    { run: "5s", "compare.max-restart-period": "60s" },
    "when 10 --run 5s --compare '--max-restart-period 60s'",
  ],
  [
    ["Hangs"],
    { "healthy-until": "30s", "liveness.period": "5", goal: "3" },
    "when 3 --healthy-until 30s --liveness period=5",
  ],
  [["Starts slowly"], { "healthy-after": "1m" }, "when 10 --healthy-after 1m --liveness default"],
  [["Runs out of memory"], { run: "2m" }, "when 10 --run 2m --exit oom"],
  [["Cannot be pulled"], {}, "when backoff --fails pull"],
  [["A Job"], { run: "5s" }, "when failed --run 5s --backoff-limit 6"],
  [
    ["A Job", "Hangs"],
    { "healthy-until": "1m", "active-deadline": "600" },
    "when failed --run forever --active-deadline 10m",
  ],
  [
    [],
    { run: "exp:20s", when: "ready", "fixed-at": "20m", flags: "--percentile 99 --horizon 2d" },
    "when ready --run exp:20s --fixed-at 20m --percentile 99 --horizon 2d",
  ],
];

for (const [choices, fields, command] of QUESTIONS) {
  visit(`ask answers as \`${command}\` does`, async (page) => {
    await page.open("#ask?");
    for (const choice of choices) await page.choose(choice);
    await page.fill(fields);
    await assertAnswers(page, `crashloop ${command}`);

    const [ofAnswer = "", ofTable] = await page.commands();
    await assertAnswers(page, ofAnswer);
    const [rows = ""] = await page.texts("tbody");
    assert.ok(words(run(`${ofTable}`)).includes(words(rows)) && rows.length > 30, rows);
    assert.equal(await page.save("Save table as CSV"), run(`${ofTable} -o csv`));
  });
}

visit("a Job gets its timeline, and a row for each pod", async (page) => {
  await page.open("#ask?kind=job&run=5s&backoff-limit=2");
  const description = await page.job.locator(".chart img").getAttribute("alt");
  assert.equal(/run that fails, (.*?);/.exec(`${description}`)?.[1]?.split(", ").length, 3);
  assert.equal((await page.texts("td")).filter((cell) => cell === "Error").length, 3);
});

visit("a manifest fills the form, and only the fields that matter show", async (page) => {
  await page.open("#ask");
  assert.ok(await page.field("backoff-limit").isHidden());
  const text = sample("samples/job.yaml");
  await page.fill({ text });
  assert.deepEqual(await page.controls(), {
    kind: "job",
    fault: "exits",
    when: "failed",
    compare: "true",
  });
  assert.equal(await page.field("run").getAttribute("placeholder"), "5s");
  assert.equal(await page.field("backoff-limit").getAttribute("placeholder"), "6");
  await assertAnswers(page, "crashloop when failed -f pod.yaml", text);

  await page.fill({ "backoff-limit": "2" });
  await page.fill({ text: sample("samples/slow-start.yaml") });
  await page.choose("Starts slowly");
  await page.fill({ "healthy-after": "60s" });
  assert.equal(await page.field("liveness.delay").getAttribute("placeholder"), "10s");
  await assertAnswers(page, "crashloop when 10 -f pod.yaml --healthy-after 60s", await page.text());
});

visit(
  "the chart on show is the one that is saved, and its text gives its figures",
  async (page) => {
    await page.open("#ask?goal=4&run=30s&until=10m");
    const svg = await page.save("Save chart as SVG");
    assert.match(svg, /^<svg.*runs of 30s.*<\/svg>\s*$/s);
    const image = page.job.locator(".chart img");
    assert.ok((await image.getAttribute("src"))?.endsWith(encodeURIComponent(svg)));
    assert.ok(await image.evaluate((shown: HTMLImageElement) => shown.naturalWidth > 0));
    // Restarts come at about 30s, 1m10s, 2m, 3m10s, 5m and 8m10s.
    assert.match(`${await image.getAttribute("alt")}`, /3 at 2m30s, .*5 at 7m30s, 6 at 10m/);
  },
);

visit("check reviews manifests as the command does", async (page) => {
  const text = sample("samples/release/orders.yaml");
  await page.open("#check");
  await page.fill({ text, "start-time": "45s" });
  const command = "crashloop check manifests.yaml --start-time 45s";
  assert.deepEqual(await page.commands(), [command]);
  await assertAnswers(page, command, text);
  assert.equal(await page.save("Save table as CSV"), run(`${command} -o csv`, asFiles(text)));

  await page.press("line 13");
  const selected = await page
    .field("text")
    .evaluate((box: HTMLTextAreaElement) => box.value.slice(box.selectionStart, box.selectionEnd));
  assert.equal(selected.trim(), "livenessProbe:");
  assert.deepEqual(await page.texts(".numbers .marked"), ["13"]);
});

visit("a fix is applied with comments and layout kept, checked again, and undone", async (page) => {
  const [orders, migrate] = ["orders", "migrate"].map((it) => sample(`samples/release/${it}.yaml`));
  const text = `# Ours.\n${orders?.replace("name: web", "name: web   # keep this")}---\n${migrate}`;
  const command = "crashloop check manifests.yaml --start-time 45s --outage 5m";
  const findings = async () => {
    await assertAnswers(page, command, await page.text());
    const review = JSON.parse(run(`${command} -o json`, asFiles(await page.text())));
    assert.equal(review.workloads.length, 2);
    return review.findings.map(({ rule }: { rule: string }) => rule).sort();
  };
  await page.open("#check?start-time=45s&outage=5m");
  await page.fill({ text });
  assert.deepEqual(await findings(), ["job-gives-up", "slow-start-killed"]);

  await page.press("Apply this fix");
  assert.deepEqual(await findings(), ["job-gives-up"]);
  const added = /^ {8}startupProbe:\n( {10}.*\n)+/m;
  assert.equal((await page.text()).replace(added, ""), text);

  await page.press("Bring back what you had");
  assert.equal(await page.text(), text);
  await page.press("Fix them all");
  assert.deepEqual(await findings(), []);
  assert.deepEqual(await page.texts(".fixes button"), []);
});

visit("fixing the example makes it the user's own", async (page) => {
  await page.open("#check");
  await page.press("Fix them all");
  assert.match((await page.answers()).join(), /^Foundnoproblemsin3workloads/);
  assert.deepEqual(await page.controls(), { "start-time": "45s", outage: "5m" });
  assert.deepEqual(await page.texts(".example"), []);
});

const ROLLOUTS: [choices: string[], fields: Record<string, string>, flags: string][] = [
  [
    ["Compare with a second case"],
    { replicas: "6", "healthy-after": "45s", timeout: "2m", "compare.max-surge": "100%" },
    "--replicas 6 --start-time 45s --timeout 2m --compare '--max-surge 100%'",
  ],
  [["Is never Ready"], { replicas: "4" }, "--replicas 4 --start-time never"],
  [["Exits"], { replicas: "4", run: "20s" }, "--replicas 4 --run 20s"],
  [["Cannot be pulled"], { "max-unavailable": "1" }, "--fails pull --max-unavailable 1"],
  [[], { text: sample("samples/slow-start.yaml"), flags: "--first" }, "-f pod.yaml --first"],
];

for (const [choices, fields, flags] of ROLLOUTS) {
  visit(`rollout answers as \`rollout ${flags}\` does`, async (page) => {
    await page.open("#rollout?");
    for (const choice of choices) await page.choose(choice);
    await page.fill(fields);
    const { text = "" } = fields;
    await assertAnswers(page, `crashloop rollout ${flags}`, text);
    const [command] = await page.commands();
    assert.equal(await page.save("Save table as CSV"), run(`${command} -o csv`, asFiles(text)));
    const svg = await page.save("Save chart as SVG");
    assert.equal(svg.includes("[2] "), flags.includes("--compare"));
  });
}

visit("a CronJob is followed through its schedule", async (page) => {
  await page.open("#ask");
  await page.choose("A CronJob");
  assert.match((await page.texts(".problem")).join(), /When is it due/);
  await page.choose("Does not fail");
  await page.fill({ schedule: "*/5 * * * *", run: "8m", concurrency: "Forbid", until: "2h" });
  const flags = "--schedule '*/5 * * * *' --run 8m --exit 0 --concurrency Forbid --until 2h";
  await assertAnswers(page, `crashloop cron ${flags}`);
  await assertAnswers(page, (await page.commands())[0] ?? "");
});
