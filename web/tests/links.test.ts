// An address gives its own answer, or says what it lacks.

import assert from "node:assert/strict";
import { deflateRawSync, inflateRawSync } from "node:zlib";
// These were copied from the page of commit 2ec400e. Never change one.
import version1 from "./links-version-1.json";
import { assertAnswers, sample, visit } from "./page.ts";

const JOB = sample("samples/job.yaml");
const DESCRIPTION = sample("pastes/describe.txt");

for (const { hash, command } of version1) {
  visit(`a link of version 1 opens whole: ${hash.slice(0, 60)}`, async (page) => {
    const { text: packed, ...fields } = Object.fromEntries(new URLSearchParams(hash.split("?")[1]));
    const text = packed ? inflateRawSync(Buffer.from(packed, "base64url")).toString() : "";
    await page.open(hash);
    assert.equal(await page.text(), text);

    const shown = await page.controls();
    for (const [name, value] of Object.entries(fields)) {
      if (value === "now") assert.match((await page.texts(".notice")).join(), /not when that was/);
      else if (name !== "goal" || /\d/.test(value)) assert.equal(shown[name], value || "true");
    }
    if (fields.now !== "now") assert.deepEqual(await page.texts(".notice"), []);
    if (command) await assertAnswers(page, command, text);
    else assert.match((await page.texts(".status")).join(), /Paste some text/);
  });
}

visit("a link whose flags make a Job shows a Job", async (page) => {
  await page.open("#ask?goal=3&run=5s&flags=--backoff-limit+3");
  const { kind, when } = await page.controls();
  assert.deepEqual([kind, when], ["job", "restarts"]);
});

visit("a link restores the controls and the answer", async (page) => {
  await page.open("#ask?");
  await page.choose("Compare with a second case");
  await page.fill({ goal: "6", run: "2s,2s,11m", "compare.reduced-decay": "true", until: "1h" });
  const link = await page.copyLink();
  assert.equal(await page.page.evaluate(() => navigator.clipboard.readText()), link);
  assert.equal(page.page.url(), link);

  const other = await page.otherTab(link);
  assert.deepEqual(await other.controls(), await page.controls());
  await assertAnswers(other, "crashloop when 6 --run 2s,2s,11m --compare --reduced-decay");
});

visit("an address without its manifest says so, and answers nothing", async (page) => {
  await page.open("#ask?");
  await page.fill({ text: JOB, run: "9s" });
  await page.reload();
  await assertAnswers(page, "crashloop when failed -f pod.yaml --run 9s", JOB);

  const other = await page.otherTab(await page.copyLink());
  assert.deepEqual(await other.answers(), []);
  assert.match((await other.texts(".problem")).join(), /does not hold/);
  await other.fill({ run: "8s" });
  assert.deepEqual(await other.answers(), []);
  await other.fill({ text: JOB });
  await assertAnswers(other, "crashloop when failed -f pod.yaml --run 8s", JOB);
});

visit("a link is not answered with the manifest that the tab holds", async (page) => {
  await page.open("#ask?");
  await page.fill({ text: JOB });
  const withoutText = await page.copyLink();
  await page.follow("#ask?goal=3&run=9s");
  assert.equal(await page.text(), "");
  await assertAnswers(page, "crashloop when 3 --run 9s");

  const other = await page.otherTab("#ask?");
  await other.fill({ text: JOB.replace("sleep 5", "sleep 50") });
  await other.follow(withoutText);
  assert.deepEqual(await other.answers(), []);
});

visit("a link holds the paste only when asked to, each time", async (page) => {
  const text = DESCRIPTION.replaceAll("shop", "büro");
  await page.open();
  await page.fill({ text });
  assert.match((await page.texts(".with-text")).join(), /environment variables/);
  assert.doesNotMatch(await page.copyLink(), /text=/);
  const link = await page.copyLink("with the text");
  assert.doesNotMatch(page.page.url(), /text=/);
  assert.doesNotMatch(await page.copyLink(), /text=/);
  await page.job.getByLabel("Put the pasted text in the link").check();
  await page.fill({ text: `${text}\nPASSWORD: secret` });
  assert.doesNotMatch(await page.copyLink(), /text=/);
  assert.equal(await page.page.evaluate(() => localStorage.length + document.cookie.length), 0);

  const other = await page.otherTab(link);
  await other.reload();
  assert.equal(await other.text(), text);
  await assertAnswers(other, "crashloop explain pasted.txt", text);
  await other.open(link.slice(0, -40));
  assert.match((await other.texts(".notice")).join(), /cut short/);
  assert.deepEqual(await other.answers(), []);
});

visit("the moment of a paste is fixed, also under a later clock", async (page) => {
  const { clock } = page.page.context();
  await clock.setFixedTime("2024-03-04T09:08:02Z");
  await page.open();
  await page.paste(DESCRIPTION);
  await clock.setFixedTime("2024-03-04T09:09:00Z");
  await page.fill({ now: "now" });
  const command = "crashloop explain pasted.txt --now 2024-03-04T09:08:02Z";
  await assertAnswers(page, command, DESCRIPTION);
  const link = await page.copyLink("with the text");

  await clock.setFixedTime("2024-03-04T09:28:02Z");
  await page.reload();
  await assertAnswers(page, command, DESCRIPTION);
  const other = await page.otherTab(link);
  await assertAnswers(other, command, DESCRIPTION);

  await page.paste(JOB, "all");
  assert.equal(await page.field("now").inputValue(), "2024-03-04T09:28:02Z");
  await other.fill({ text: JOB });
  assert.equal(await other.field("now").inputValue(), "");
});

visit("a link to an example holds what was changed in it, and no more", async (page) => {
  await page.open("#check");
  await page.fill({ "reduced-decay": "true", outage: "" });
  await page.fill({ "reduced-decay": "" });
  const other = await page.otherTab(await page.copyLink());
  await assertAnswers(other, "crashloop check manifests.yaml --start-time 45s", await page.text());
});

visit("a link that would unpack to too much is refused", async (page) => {
  await page.open(`#paste?text=${deflateRawSync(Buffer.alloc(33e6, "a")).toString("base64url")}`);
  assert.match((await page.texts(".notice")).join(), /too large/);
  assert.equal(await page.text(), "");
});

visit("a link says which of its settings the page cannot use", async (page) => {
  await page.open("#ask?run=5s&colour=red&kind=spaceship");
  assert.match((await page.texts(".notice")).join(), /colour, kind/);
});
