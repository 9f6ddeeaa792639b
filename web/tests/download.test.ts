// What the page loads, and what it may not.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { serve } from "../tools/server.ts";
import { visit } from "./page.ts";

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
  assert.ok(total < 1_500_000, `${total} bytes`);
});
