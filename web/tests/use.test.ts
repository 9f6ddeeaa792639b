// Links, mistakes, cancelling, the keyboard, small screens, and text that tries to be markup.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { serve } from "../tools/server.ts";
import { run, sample, visit } from "./page.ts";

/** It would take hours. */
const ENDLESS = "--liveness period=1,threshold=3000 --trials 1000000";

visit("a link restores the settings", async (page) => {
  await page.open("#ask");
  await page.field("reduced-decay").check();
  await page.fill({ goal: "6", run: "2s,2s,11m", "compare.max-restart-period": "", until: "1h" });
  const shown = await page.texts(".answer, .commands");
  const link = await page.copyLink();
  assert.equal(await page.page.evaluate(() => navigator.clipboard.readText()), link);
  assert.equal(page.page.url(), link);

  await page.open(link);
  assert.deepEqual(await page.texts(".answer, .commands"), shown);
  assert.ok(await page.field("reduced-decay").isChecked());
  assert.ok(await page.field("until").isVisible());
});

visit("a link holds the paste only when asked to", async (page) => {
  const text = sample("pastes/describe.txt").replaceAll("shop", "büro");
  await page.open();
  await page.fill({ text, to: "20" });
  assert.equal(new URL(await page.copyLink()).hash, "#paste?to=20");

  await page.job.getByLabel("Put the pasted text in the link").check();
  const link = await page.copyLink();
  assert.equal(new URL(page.page.url()).hash, "#paste?to=20");
  await page.open(link);
  assert.equal(await page.field("text").inputValue(), text);
  assert.match((await page.texts(".answer")).join(), /büro/);

  await page.open(link.slice(0, -40));
  assert.match((await page.texts(".problem")).join(), /cut short/);
  assert.deepEqual(await page.texts(".answer"), [""]);
});

visit("bad input keeps its text, and gets the library's message beside it", async (page) => {
  const mistakes = [
    ["ask", "run", "5 parsecs", "when 10 --run '5 parsecs'"],
    ["ask", "goal", "soon", "when soon --run 5s"],
    ["ask", "compare.max-restart-period", "20m", "when 10 --run 5s --max-restart-period 20m"],
    ["paste", "text", "hello", "explain pasted.txt"],
    ["check", "text", "hello", "check manifests.yaml"],
    ["check", "start-time", "slow", "check manifests.yaml --start-time slow"],
  ] as const;
  for (const [job, name, text, command] of mistakes) {
    await page.open(`#${job}`);
    const good = await page.field(name).inputValue();
    await page.fill({ [name]: text });
    const [message = ""] = await page.texts(`.field:has([name="${name}"][aria-invalid]) .problem`);
    const files = { "pasted.txt": text, "manifests.yaml": text };
    const printed = run(`crashloop ${command} 2>&1; true`, files);
    assert.ok(message.length > 10 && printed.includes(message), `${message} is not in ${printed}`);
    assert.equal(await page.field(name).inputValue(), text);
    assert.deepEqual(await page.texts(".answer, .chart, .details"), ["", "", ""]);

    await page.fill({ [name]: good });
    assert.deepEqual(await page.texts(".problem"), []);
    assert.notDeepEqual(await page.texts(".answer"), [""]);
  }
});

visit("a new question, or Stop, ends the old one", async (page) => {
  await page.open("#ask?goal=10&run=forever&flags=--exit 2");
  const stop = page.job.getByRole("button", { name: "Stop" });
  for (const end of [() => stop.click(), () => page.fill({ flags: "--run 9s" })]) {
    await page.field("flags").fill(ENDLESS);
    await stop.waitFor();
    const [worker] = page.page.workers();
    assert.ok(worker);
    const closed = new Promise((resolve) => worker.once("close", resolve));
    await end();
    await Promise.all([closed, page.settled()]);
  }
  const { answer } = JSON.parse(run("crashloop when 10 --run 9s -o json"));
  assert.equal((await page.texts(".answer p")).join(" "), answer);
});

visit("it works by keyboard alone", async (page) => {
  const { keyboard } = page.page;
  const tabTo = async (selector: string) => {
    for (let presses = 0; presses < 40; presses++) {
      await keyboard.press("Tab");
      if (await page.page.locator(`${selector}:focus-visible`).count()) return;
    }
    assert.fail(`Tab does not reach ${selector}`);
  };
  await page.open();
  const row = "web-0 0/1 CrashLoopBackOff 5 (20s ago) 4m";
  await page.page.evaluate((text) => navigator.clipboard.writeText(text), row);
  await tabTo("textarea");
  await keyboard.press("ControlOrMeta+V");
  assert.equal(await page.field("text").inputValue(), row);

  await page.page.locator("nav a").first().focus();
  await tabTo('[href="#ask"]');
  await keyboard.press("Enter");
  await tabTo('[name="goal"]');
  await keyboard.type("3\n");
  await tabTo('[name="reduced-decay"]');
  await keyboard.press("Space");
  await page.settled();
  assert.match((await page.commands()).join(), /^crashloop when 3 --run 5s --reduced-decay /);
  await tabTo(".details button");
  const download = page.page.waitForEvent("download");
  await keyboard.press("Enter");
  assert.equal((await download).suggestedFilename(), "crashloop-ask.csv");
});

visit("nothing is wider than a phone", async (page) => {
  await page.page.setViewportSize({ width: 340, height: 700 });
  for (const job of ["paste", "ask", "check"]) {
    await page.open(`#${job}`);
    assert.ok(await page.page.evaluate(() => document.documentElement.scrollWidth <= 340), job);
  }
});

visit("pasted text stays text", async (page) => {
  const name = "</text><script>alert(1)</script><img/src=x/onerror=alert(2)>**[a](b)|`$(id)'";
  const pod = JSON.parse(sample("pastes/pods.json")).items[0];
  pod.metadata.name = name;
  const job = sample("samples/release/migrate.yaml").replace("migrate", JSON.stringify(name));
  const flags = encodeURIComponent(`--name "${name}"`);
  const attempts = [
    ["#paste", JSON.stringify(pod)],
    ["#check", job],
    [`#ask?goal=3&run=5s&compare.flags=${flags}`, ""],
  ] as const;
  for (const [address, text] of attempts) {
    await page.open(address);
    await page.fill({ text });
    assert.ok((await page.texts(".reply")).join().includes(name), address);
    assert.equal(await page.job.locator("script, a, img:not(.chart > *)").count(), 0);
    if (address === "#check") continue;
    const svg = await page.save("Save chart as SVG");
    assert.match(svg, /&lt;script/);
    assert.doesNotMatch(svg, /<(script|img)/);
  }
});

visit("neither the page nor its worker may reach another origin", async (page) => {
  const other = await serve(0);
  try {
    await page.open();
    const reaches = (url: string) =>
      fetch(url, { mode: "no-cors" }).then(
        () => true,
        () => false,
      );
    const [worker] = page.page.workers();
    assert.equal(await page.page.evaluate(reaches, page.page.url()), true);
    assert.equal(await page.page.evaluate(reaches, other.url), false);
    assert.equal(await worker?.evaluate(reaches, page.page.url()), true);
    assert.equal(await worker?.evaluate(reaches, other.url), false);
  } finally {
    await other.close();
  }
});

test("the download is small", () => {
  const sizes = readdirSync("dist").map((file) => gzipSync(readFileSync(`dist/${file}`)).length);
  const total = sizes.reduce((sum, size) => sum + size);
  assert.ok(total < 1_300_000, `${total} bytes`);
});
