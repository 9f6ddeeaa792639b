// Saves a picture of each example, wide and narrow, light and dark, in target/screenshots.
// The top of one of them is the picture in the README.

import { launch } from "./browser.ts";
import { serve } from "./server.ts";

const SIZES = { wide: { width: 1280, height: 1060 }, narrow: { width: 390, height: 780 } };

const [browser, server] = await Promise.all([launch(), serve(0)]);
for (const [size, viewport] of Object.entries(SIZES)) {
  const page = await browser.newPage({ viewport });
  await page.goto(server.url);
  const job = page.locator("section:not([hidden])");
  for (const tab of await page.locator("nav a").all()) {
    await tab.click();
    for (const example of await job.locator("[data-example]").all()) {
      await example.click();
      await job.locator('[data-state="done"]').waitFor({ timeout: 120_000 });
      const name = `${new URL(page.url()).hash.slice(1).replace("?example=", "-")}-${size}`;
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        const path = `../target/screenshots/${name}-${colorScheme}`;
        await page.screenshot({ path: `${path}.png`, fullPage: true });
        if (size === "narrow") await page.screenshot({ path: `${path}-first-screen.png` });
        if (path.endsWith("ask-caps-wide-light")) {
          await page.screenshot({ path: "../docs/images/page.png" });
        }
      }
    }
  }
}
await Promise.all([browser.close(), server.close()]);
