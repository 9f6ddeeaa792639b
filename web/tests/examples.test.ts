// An example gives way whole, and nothing that the user typed is lost. These run in Firefox too.

import assert from "node:assert/strict";
import { assertAnswers, sample, visit } from "./page.ts";

const ROW = "web-0 0/1 CrashLoopBackOff 5 (20s ago) 4m";
const SLEEPS = sample("samples/crash-demo.yaml").replace(/sleep \d+/, "sleep 60");

visit("an example's values give way to a manifest, a probe and a version", async (page) => {
  await page.open("#ask");
  await page.fill({ text: SLEEPS });
  await assertAnswers(page, "crashloop when 10 -f pod.yaml", SLEEPS);
  assert.deepEqual(await page.texts(".example"), []);

  await page.open("#ask");
  await page.choose("Another way");
  await page.fill({ liveness: "delay=300" });
  await assertAnswers(page, "crashloop when 10 --liveness delay=300");

  await page.open("#ask");
  await page.fill({ kubernetes: "1.31", run: "9s" });
  await assertAnswers(page, "crashloop when 10 --run 9s --kubernetes 1.31");
});

visit("an example can be asked more of, or taken over", async (page) => {
  await page.open("#ask");
  await page.fill({ goal: "4" });
  assert.equal((await page.texts(".example")).length, 1);
  await page.press("Edit this example");
  await page.fill({ run: "9s" });
  await assertAnswers(page, "crashloop when 4 --run 9s --compare '--max-restart-period 60s'");
  assert.deepEqual(await page.texts(".example"), []);
});

visit("typed text is not mixed with an example's text or times", async (page) => {
  await page.open("#paste");
  await page.field("text").press("ControlOrMeta+End");
  await page.page.keyboard.type("web-0");
  assert.equal(await page.text(), "web-0");

  await page.open("#check");
  await page.fill({ "start-time": "1m" });
  await page.fill({ text: sample("samples/release/migrate.yaml") });
  assert.deepEqual(await page.controls(), { "start-time": "1m" });
});

visit("a paste outlives a reload, another job, an example's button and a link", async (page) => {
  await page.open("#paste");
  await page.fill({ text: ROW, to: "9" });
  const assertKept = async () => {
    assert.equal(await page.text(), ROW);
    await assertAnswers(page, "crashloop explain pasted.txt --to 9", ROW);
  };
  await page.reload();
  await assertKept();

  await page.goTo("check");
  await page.reload();
  await page.goTo("paste");
  await assertKept();

  await page.press("many pods");
  await page.press("describe");
  await page.reload();
  await page.press("Bring back what you had");
  await assertKept();

  await page.follow("#paste?example=pods");
  assert.notEqual(await page.text(), ROW);
  await page.back();
  await assertKept();
});

visit("a value that a choice hides is not used, and comes back with it", async (page) => {
  await page.open("#ask?kind=job&run=5s&backoff-limit=2");
  await page.choose("A pod");
  await assertAnswers(page, "crashloop when 10 --run 5s");
  await page.reload();
  await page.choose("A Job");
  await assertAnswers(page, "crashloop when failed --run 5s --backoff-limit 2");
});
