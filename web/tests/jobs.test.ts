// Each job gives what the command gives.

import assert from "node:assert/strict";
import { run, sample, type Visit, visit } from "./page.ts";

/** Only the letters and digits, since the terminal and the page lay the same words out differently. */
const words = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

async function shownWords(page: Visit): Promise<string> {
  const blocks = await page.texts(":is(.answer, .details) :is(h3, p, li, pre, table)");
  return words(blocks.join(""));
}

visit("it opens on an explained example, with a timeline", async (page) => {
  await page.open();
  const files = { "pasted.txt": await page.field("text").inputValue() };
  assert.equal(
    await shownWords(page),
    words(run("crashloop explain pasted.txt -o markdown", files)),
  );
  assert.match(await page.save("Save chart as SVG"), /^<svg.*next restart/is);
  assert.ok(await page.job.locator(".example").isVisible());
});

for (const name of ["get-pods.txt", "describe.txt", "pods.json", "watch.txt"]) {
  visit(`paste explains ${name} as the command does`, async (page) => {
    const files = { "pasted.txt": sample(`pastes/${name}`) };
    await page.open("#paste");
    await page.fill({ to: "100", flags: "--seed 7", text: files["pasted.txt"] });
    const command = "crashloop explain pasted.txt --to 100 --seed 7";
    assert.deepEqual(await page.commands(), [command]);
    assert.equal(await shownWords(page), words(run(`${command} -o markdown`, files)));
    assert.equal(await page.save("Save table as CSV"), run(`${command} -o csv`, files));
  });
}

const QUESTIONS = [
  "goal=10&run=5s&compare.max-restart-period=60s",
  "goal=7&run=1s..30s&kubernetes=1.34&compare.reduced-decay=&flags=--seed 7",
  "goal=8&liveness=delay=10,period=5&compare.liveness=threshold=6&flags=--seed 3 --trials 500",
  "goal=ready&run=exp:20s&fixed-at=20m&compare.flags=--exit oom --max-restart-period=30s",
];

for (const question of QUESTIONS) {
  visit(`ask answers ${question} as the command does`, async (page) => {
    await page.open(`#ask?${question}`);
    const [when, table] = await page.commands();
    const answers: { answer: string }[] = JSON.parse(run(`${when} -o json`));
    assert.equal(answers.length, 2);
    for (const [index, { answer }] of answers.entries()) {
      assert.equal((await page.texts(`.column:nth-child(${index + 1}) p`)).join(" "), answer);
    }
    const [rows = ""] = await page.texts("table");
    assert.ok(words(run(`${table}`)).includes(words(rows)) && rows.length > 100, rows);
    assert.equal(await page.save("Save table as CSV"), run(`${table} -o csv`));
  });
}

visit("the answer, the chart and the table follow a changed setting", async (page) => {
  await page.open("#ask");
  await page.fill({ "compare.max-restart-period": "", run: "30s", goal: "4", until: "10m" });
  assert.deepEqual(await page.commands(), [
    "crashloop when 4 --run 30s",
    "crashloop table --until 10m --run 30s",
  ]);
  const { answer } = JSON.parse(run("crashloop when 4 --run 30s -o json"));
  assert.equal((await page.texts(".answer p")).join(" "), answer);
  const csv = run("crashloop table --until 10m --run 30s -o csv");
  assert.equal(await page.save("Save table as CSV"), csv);

  const svg = await page.save("Save chart as SVG");
  assert.match(svg, /^<svg.*runs of 30s.*<\/svg>\s*$/s);
  const image = page.job.locator(".chart img");
  assert.ok((await image.getAttribute("src"))?.endsWith(encodeURIComponent(svg)));
  assert.ok(await image.evaluate((shown: HTMLImageElement) => shown.naturalWidth > 0));
});

visit("check reviews manifests as the command does", async (page) => {
  const files = { "manifests.yaml": sample("samples/release/orders.yaml") };
  await page.open("#check");
  await page.fill({ text: files["manifests.yaml"], outage: "" });
  const command = "crashloop check manifests.yaml --start-time 45s";
  assert.deepEqual(await page.commands(), [command]);
  assert.deepEqual(await page.texts(".details h3 code"), ["slow-start-killed"]);
  assert.equal(await shownWords(page), words(run(`${command} -o markdown`, files)));
  assert.equal(await page.save("Save table as CSV"), run(`${command} -o csv`, files));

  await page.fill({ "start-time": "20s" });
  assert.deepEqual(await page.texts(".details h3"), []);
});
