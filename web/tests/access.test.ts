// Small screens, the keyboard, and axe-core's rules of accessibility.

import assert from "node:assert/strict";
import axe from "axe-core";
import { type Visit, visit } from "./page.ts";

const PHONE = { width: 360, height: 700 };
const LONG_NAMES = ["7d9c8b6f5-k2p4x", "7d9c8b6f5-z8w3m", "5f6b7c8d9-q7r2t"]
  .map(
    (end, index) =>
      `payments-reconciliation-worker-europe-${end} 0/1 CrashLoopBackOff ${9 + index} (86s ago) ${24 + 5 * index}m`,
  )
  .join("\n");

async function eachExample(page: Visit, check: (name: string) => Promise<void>): Promise<void> {
  await page.open();
  for (const tab of await page.page.locator("nav a").all()) {
    await tab.click();
    for (const example of await page.job.locator("[data-example]").all()) {
      await example.click();
      await page.settled();
      await check(page.page.url());
    }
  }
}

visit("axe-core finds nothing, wide or narrow, light or dark", async (page) => {
  const check = async (name: string) => {
    await page.job.locator("details").evaluateAll((all: HTMLDetailsElement[]) => {
      for (const folded of all) folded.open = true;
    });
    await page.page.evaluate(axe.source);
    const { violations } = await page.page.evaluate<axe.AxeResults>("axe.run()");
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    assert.deepEqual(found, [], name);
  };
  await eachExample(page, check);
  await page.page.setViewportSize(PHONE);
  await page.page.emulateMedia({ colorScheme: "dark" });
  await eachExample(page, check);
  await page.open("#ask?run=soon");
  await check("a problem");
});

visit("a phone shows the answer on its first screen, and has large controls", async (page) => {
  await page.page.setViewportSize(PHONE);
  await eachExample(page, async (name) => {
    await page.page.evaluate("scrollTo(0, 0)");
    const isSeen = `[...document.querySelectorAll("section:not([hidden]) :is(.answer, .glance)")]
      .some((it) => it.checkVisibility() && it.textContent && it.getBoundingClientRect().top < innerHeight - 40)`;
    await page.page.waitForFunction(isSeen);
    assert.ok((await page.page.evaluate<number>("document.body.scrollWidth")) <= PHONE.width, name);

    const targets = ":is(button, summary, select, [type=text], label:has(input)):visible";
    const low = await page.job
      .locator(targets)
      .evaluateAll((all) =>
        all.filter((it) => it.getBoundingClientRect().height < 44).map((it) => it.outerHTML),
      );
    const zooming = await page.job
      .locator("select, textarea, [type=text]")
      .evaluateAll((all) =>
        all
          .filter((it) => Number.parseFloat(getComputedStyle(it).fontSize) < 16)
          .map((it) => it.id),
      );
    assert.deepEqual([...low, ...zooming], [], name);
  });
});

visit("with long names, every column and each name's end stay in view", async (page) => {
  for (const size of [{ width: 1280, height: 800 }, PHONE]) {
    await page.page.setViewportSize(size);
    await page.open();
    await page.fill({ text: LONG_NAMES });
    const cells = page.job.locator('td:is([data-title="CAUSE"], [data-title^="NEXT RESTART"])');
    const edges = await cells.evaluateAll((all) =>
      all.map((it) => it.getBoundingClientRect().right),
    );
    assert.ok(
      edges.length === 6 && edges.every((edge) => edge > 0 && edge <= size.width),
      `${edges}`,
    );
    const svg = await page.save("Save chart as SVG");
    for (const end of ["k2p4x", "z8w3m", "q7r2t"]) assert.ok(svg.includes(end), end);
  }
});

visit("it works by keyboard alone", async (page) => {
  const { keyboard } = page.page;
  const tabTo = async (selector: string) => {
    for (let presses = 0; presses < 60; presses++) {
      await keyboard.press("Tab");
      if (await page.page.locator(`${selector}:focus-visible`).count()) return;
    }
    assert.fail(`Tab does not reach ${selector}`);
  };
  await page.open();
  await tabTo("#ask-tab");
  await keyboard.press("Enter");
  await tabTo('[name="kind"]');
  await keyboard.press("ArrowRight");
  await tabTo('[name="run"]');
  await keyboard.type("3s\n");
  await page.settled();
  assert.match((await page.commands()).join(), /^crashloop when failed .*--run 3s/);
  await tabTo(".details button");
  const download = page.page.waitForEvent("download");
  await keyboard.press("Enter");
  assert.equal((await download).suggestedFilename(), "crashloop-ask.csv");
});
