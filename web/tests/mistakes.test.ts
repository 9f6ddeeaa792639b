// Mistakes, limits, cancelling, and text that looks like markup.

import assert from "node:assert/strict";
import { asFiles, assertAnswers, run, sample, visit, words } from "./page.ts";

const ROW = "web-0 0/1 CrashLoopBackOff 5 (20s ago) 4m";
/** It would take hours. */
const ENDLESS = "--liveness period=1,threshold=3000 --trials 1000000";

visit("bad input keeps its text, and gets the library's message beside it", async (page) => {
  const ask = "#ask?run=5s&compare=true";
  const mistakes = [
    [ask, "run", "5 parsecs", "when 10 --run '5 parsecs'"],
    [ask, "goal", "soon", "when soon --run 5s"],
    [ask, "compare.max-restart-period", "20m", "when 10 --run 5s --max-restart-period 20m"],
    ["#check", "start-time", "slow", "check manifests.yaml --start-time slow"],
  ] as const;
  for (const [address, name, text, command] of mistakes) {
    await page.open(address);
    const good = await page.field(name).inputValue();
    await page.fill({ [name]: text });
    const [message = ""] = await page.said(`.field:has([name="${name}"][aria-invalid]) .problem`);
    const printed = run(`crashloop ${command} 2>&1; true`, asFiles(await page.text()));
    assert.ok(message.length > 10 && words(printed).includes(words(message).slice(1)), message);
    assert.equal(await page.field(name).inputValue(), text);
    assert.deepEqual(await page.texts(".answer, .chart, .details"), ["", "", ""]);

    await page.fill({ [name]: good });
    assert.deepEqual(await page.texts(".problem"), []);
    assert.notDeepEqual(await page.answers(), []);
  }
});

visit("messages name the page's fields and lines, and no flag, file or backtick", async (page) => {
  const attempts = [
    ["#ask?", "", /“Each run lasts”/],
    ["#ask?", sample("samples/slow-start.yaml"), /“Its start takes”/],
    ["#ask?run=5s", "kind: Pod\nspec: [", /line \d/i],
    ["#paste", "hello", /No pod was found/],
    ["#check", "hello", /workload|object/],
  ] as const;
  for (const [address, text, expected] of attempts) {
    await page.open(address);
    if (text) await page.fill({ text });
    const [message = ""] = await page.texts(".problem");
    assert.match(message, expected);
    assert.doesNotMatch(message, /--[a-z]|`|\.yaml|\.txt/);
  }

  await page.open("#ask?");
  await page.fill({ text: sample("samples/slow-start.yaml") });
  await page.press("“Its start takes”");
  await page.page.keyboard.type("60s");
  await page.settled();
  await assertAnswers(page, "crashloop when 10 -f pod.yaml --healthy-after 60s", await page.text());
});

visit("text in the wrong job is led to the right one", async (page) => {
  const manifest = sample("samples/release/orders.yaml");
  const attempts = [
    ["#paste", manifest, "Check", "check manifests.yaml"],
    ["#check", ROW, "Paste", "explain pasted.txt"],
    ["#ask", ROW, "Paste", "explain pasted.txt"],
  ] as const;
  for (const [address, text, job, command] of attempts) {
    await page.open(address);
    await page.fill({ text });
    await page.press(`Open it in ${job}`);
    await assertAnswers(page, `crashloop ${command}`, text);
  }
});

visit("what a blank field says may be typed into it", async (page) => {
  for (const address of ["#ask?kind=job&run=5s&compare=true", "#check", "#paste"]) {
    await page.open(address);
    await page.job.getByText("More settings").click();
    const before = await page.answers();
    const blank = 'input:placeholder-shown:not([placeholder=""]):visible';
    const names = await page.job
      .locator(blank)
      .evaluateAll((all: HTMLInputElement[]) =>
        all.map(({ name, placeholder }) => [name, placeholder]),
      );
    assert.ok(names.length > 1);
    await page.fill(Object.fromEntries(names));
    assert.deepEqual(await page.answers(), before);
  }
});

visit("each case's controls and assumptions show what is used for it", async (page) => {
  await page.open("#ask?run=5s&reduced-decay=true&compare.reduced-decay=false");
  const [base = "", second = ""] = await page.texts(".assumed");
  assert.match(base, /1s doubling to 1m/);
  assert.match(second, /10s doubling to 5m/);
  await assertAnswers(page, (await page.commands())[0] ?? "");

  await page.open("#ask?run=5s&max-restart-period=30s&compare.reduced-decay=true");
  const cap = page.field("compare.max-restart-period");
  assert.equal(await cap.getAttribute("placeholder"), "default");
});

visit("a description that is pasted right after a row leaves that row whole", async (page) => {
  const description = sample("pastes/describe.txt");
  await page.open();
  await page.paste(ROW);
  await page.paste(description);
  assert.equal(await page.text(), `${ROW}\n${description}`);
  assert.match((await page.texts(".answer")).join(), /web-0/);
});

visit("a chart or table that stops short of the answer says so", async (page) => {
  await page.open("#ask?goal=400&run=5s&flags=--trials 20");
  assert.match((await page.texts(".chart .limit")).join(), /stops at (24h|1d)/);
  assert.match((await page.texts(".details .limit")).join(), /stops at restart 100/);
  await page.fill({ until: "36h" });
  assert.deepEqual(await page.texts(".limit"), []);
  await page.fill({ flags: "--trials 20 --restarts 120" });
  assert.equal((await page.texts("tbody tr")).length, 120);
});

visit(
  "while a question runs nothing old can be saved, and a new one or Stop ends it",
  async (page) => {
    await page.open("#ask?goal=10&run=forever&flags=--exit 2");
    const stop = page.job.getByRole("button", { name: "Stop" });
    for (const end of [() => stop.click(), () => page.fill({ flags: "--run 9s" })]) {
      await page.field("flags").fill(ENDLESS);
      await stop.waitFor();
      assert.equal(
        await page.job.getByRole("button", { name: /Save/, disabled: false }).count(),
        0,
      );
      const [worker] = page.page.workers();
      assert.ok(worker);
      const closed = new Promise((resolve) => worker.once("close", resolve));
      await end();
      await Promise.all([closed, page.settled()]);
    }
    await assertAnswers(page, "crashloop when 10 --run 9s");
  },
);

visit("pasted text stays text", async (page) => {
  const name = "</text><script>alert(1)</script><img/src=x/onerror=alert(2)>**[a](b)|`$(id)'";
  const pod = JSON.parse(sample("pastes/pods.json")).items[0];
  pod.metadata.name = name;
  const job = sample("samples/release/migrate.yaml").replace("migrate", JSON.stringify(name));
  const flags = encodeURIComponent(`--name "${name}"`);
  const attempts = [
    ["#paste", JSON.stringify(pod)],
    ["#check", job],
    [`#ask?kind=job&run=5s&flags=${flags}`, ""],
  ] as const;
  for (const [address, text] of attempts) {
    await page.open(address);
    if (text) await page.fill({ text });
    assert.ok((await page.texts(".reply")).join().includes(name), address);
    assert.equal(await page.job.locator("script, a, img:not(.chart > *)").count(), 0);
    if (address !== "#paste") continue;
    const svg = await page.save("Save chart as SVG");
    assert.match(svg, /&lt;script/);
    assert.doesNotMatch(svg, /<(script|img)/);
  }
});
