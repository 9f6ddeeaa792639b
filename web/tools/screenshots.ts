// Saves a picture of each job, wide and narrow, light and dark, in target/screenshots.
// The top of one of them is the picture in the README.

import { launch } from "./browser.ts";
import { serve } from "./server.ts";

const SIZES = { wide: { width: 1360, height: 1650 }, narrow: { width: 390, height: 2600 } };

const [browser, server] = await Promise.all([launch(), serve(0)]);
for (const [size, viewport] of Object.entries(SIZES)) {
  const page = await browser.newPage({ viewport });
  for (const job of ["paste", "ask", "check"]) {
    await page.goto(`${server.url}#${job}`);
    await page.locator(`#${job}-job [data-state="done"]`).waitFor({ timeout: 120_000 });
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      const path = `../target/screenshots/${job}-${size}-${colorScheme}.png`;
      await page.screenshot({ path });
      if (path.endsWith("ask-wide-light.png")) {
        const clip = { x: 0, y: 0, width: viewport.width, height: 980 };
        await page.screenshot({ path: "../docs/images/page.png", clip });
      }
    }
  }
}
await Promise.all([browser.close(), server.close()]);
