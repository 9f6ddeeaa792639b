// Drives the built page in Chromium, and runs the command to compare it with.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import { launch } from "../tools/browser.ts";
import { type Server, serve } from "../tools/server.ts";

const PROGRAM = resolve(process.env.CRASHLOOP ?? "../target/release/crashloop");

let browser: Browser;
let server: Server;

before(async () => {
  [browser, server] = await Promise.all([launch(), serve(0)]);
});
after(() => Promise.all([browser.close(), server.close()]));

export class Visit {
  readonly page: Page;
  /** The job on show. */
  readonly job: Locator;

  constructor(page: Page) {
    this.page = page;
    this.job = page.locator("section:not([hidden])");
  }

  /** Loads the page afresh. */
  async open(address = ""): Promise<void> {
    await this.page.goto("about:blank");
    await this.page.goto(new URL(address, server.url).href);
    await this.settled();
  }

  async settled(): Promise<void> {
    await this.job.locator('[data-state="done"]').waitFor();
  }

  field(name: string): Locator {
    return this.job.locator(`[name="${name}"]`);
  }

  async fill(fields: Record<string, string>): Promise<void> {
    for (const [name, text] of Object.entries(fields)) {
      if (await this.field(name).isHidden()) await this.job.getByText("More settings").click();
      await this.field(name).fill(text);
    }
    await this.settled();
  }

  texts(selector: string): Promise<string[]> {
    return this.job.locator(selector).allTextContents();
  }

  commands(): Promise<string[]> {
    return this.texts(".commands pre");
  }

  async save(label: string): Promise<string> {
    const download = this.page.waitForEvent("download");
    await this.job.getByRole("button", { name: label }).click();
    return readFileSync(await (await download).path(), "utf8");
  }

  async copyLink(): Promise<string> {
    await this.job.locator(".copy-link").click();
    await this.job.locator(".link", { hasText: "#" }).waitFor();
    return this.job.locator(".link").innerText();
  }
}

/** A test in a new browser window. It also fails if the page asks for anything but its own files. */
export function visit(name: string, body: (visit: Visit) => Promise<void>): void {
  test(name, async () => {
    const context = await browser.newContext({
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(120_000);
    const faults: string[] = [];
    context.on("request", (request) => {
      const path = request.url().replace(server.url, "/");
      const isOwn = /^\/(main\.js|style\.css|[\w-]+\.wasm\?url)?(#.*)?$|^(blob|data):/.test(path);
      if (!isOwn || request.method() !== "GET") faults.push(`request for ${path}`);
    });
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("dialog", (dialog) => {
      faults.push(`dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    try {
      await body(new Visit(await context.newPage()));
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** What a shell prints for a command that the page shows, in a folder with these files. */
export function run(command: string, files: Record<string, string> = {}): string {
  const cwd = mkdtempSync(join(tmpdir(), "crashloop-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const PATH = dirname(PROGRAM) + delimiter + process.env.PATH;
    const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env: { PATH } });
    assert.ok(status === 0 || status === 1, `${command}: ${stderr}`);
    return stdout.toString();
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export function sample(path: string): string {
  return readFileSync(`../data/${path}`, "utf8");
}
