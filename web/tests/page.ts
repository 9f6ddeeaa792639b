// Drives the built page in a browser, and runs the command to compare it with.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Browser, Locator, Page } from "playwright-core";
import { launch, launchFirefox } from "../tools/browser.ts";
import { type Server, serve } from "../tools/server.ts";

const PROGRAM = resolve(process.env.CRASHLOOP ?? "../target/release/crashloop");

const IS_FIREFOX = process.env.BROWSER_UNDER_TEST === "firefox";
const DOWNLOADS = resolve("../target/downloads");

let browser: Browser;
let server: Server;

before(async () => {
  rmSync(DOWNLOADS, { recursive: true, force: true });
  [browser, server] = await Promise.all([
    IS_FIREFOX ? launchFirefox(DOWNLOADS) : launch(),
    serve(0),
  ]);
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

  /** Follows a link in this tab, as from its address bar. */
  async follow(link: string): Promise<void> {
    await this.#afterNewQuestion(() => this.page.goto(new URL(link, server.url).href));
  }

  async back(): Promise<void> {
    await this.#afterNewQuestion(() => this.page.evaluate(() => history.back()));
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settled();
  }

  /** The same site in a tab that shares nothing with this one. */
  async otherTab(link: string): Promise<Visit> {
    const other = new Visit(await this.page.context().newPage());
    await other.open(link);
    return other;
  }

  async settled(): Promise<void> {
    await this.job.locator('[data-state="done"]').waitFor();
  }

  async #afterNewQuestion(step: () => Promise<unknown>): Promise<void> {
    await this.job.locator(".reply").evaluate((reply) => reply.removeAttribute("data-state"));
    await step();
    await this.settled();
  }

  field(name: string): Locator {
    return this.job.locator(`[name="${name}"]`);
  }

  async fill(fields: Record<string, string>): Promise<void> {
    for (const [name, text] of Object.entries(fields)) {
      await this.#unfold(name);
      const isSelect = await this.field(name).evaluate(({ tagName }) => tagName === "SELECT");
      await (isSelect ? this.field(name).selectOption(text) : this.field(name).fill(text));
    }
    await this.settled();
  }

  /** Pastes from the clipboard, where the caret is or else at the end. */
  async paste(text: string, over: "all" | "nothing" = "nothing"): Promise<void> {
    await this.#unfold("text");
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.field("text").press(over === "all" ? "ControlOrMeta+A" : "ControlOrMeta+End");
    await this.page.keyboard.press("ControlOrMeta+V");
    await this.settled();
  }

  async #unfold(name: string): Promise<void> {
    const folded = this.job.locator(`details:not([open]):has([name="${name}"]) summary`);
    if (await folded.count()) await folded.click();
  }

  async choose(label: string): Promise<void> {
    await this.job.getByLabel(label, { exact: true }).check();
    await this.settled();
  }

  async press(label: string): Promise<void> {
    await this.job.getByRole("button", { name: label }).first().click();
    await this.settled();
  }

  async goTo(job: string): Promise<void> {
    await this.page.locator(`#${job}-tab`).click();
    await this.settled();
  }

  text(): Promise<string> {
    return this.field("text").inputValue();
  }

  /** What each control on show says, unless it is blank. */
  controls(): Promise<Record<string, string>> {
    return this.job.locator("form :is(input, select)").evaluateAll((all: HTMLInputElement[]) => {
      const on = all.filter((it) => it.checked || ["text", "select-one"].includes(it.type));
      const shown = on.filter((it) => it.value && it.checkVisibility());
      return Object.fromEntries(shown.map(({ name, value }) => [name, value]));
    });
  }

  /** The text of these elements, with the library's own words in place of each pointer. */
  said(selector: string): Promise<string[]> {
    return this.job.locator(selector).evaluateAll((all) =>
      all.map((shown) => {
        const copy = shown.cloneNode(true) as HTMLElement;
        for (const it of copy.querySelectorAll<HTMLElement>(".pointer")) it.replaceWith(it.title);
        return copy.textContent;
      }),
    );
  }

  /** The sentences of each case. */
  async answers(): Promise<string[]> {
    const sentences = (_: unknown, index: number) => this.said(`.column:nth-child(${index + 1}) p`);
    const columns = await Promise.all((await this.texts(".column")).map(sentences));
    return columns.map((column) => words(column.join("")));
  }

  texts(selector: string): Promise<string[]> {
    return this.job.locator(selector).allTextContents();
  }

  commands(): Promise<string[]> {
    return this.texts(".commands pre");
  }

  async save(label: string): Promise<string> {
    const download = IS_FIREFOX ? undefined : this.page.waitForEvent("download");
    await this.job.getByRole("button", { name: label }).click();
    return download ? readFileSync(await (await download).path(), "utf8") : takeDownload();
  }

  async copyLink(text: "with the text" | "alone" = "alone"): Promise<string> {
    if (text !== "alone") await this.job.getByLabel("Put the pasted text in the link").check();
    await this.job.locator(".link").evaluate((link) => link.replaceChildren());
    await this.job.locator(".share button").click();
    await this.job.locator(".link", { hasText: "#" }).waitFor();
    return this.job.locator(".link").innerText();
  }
}

/** Firefox does not tell Playwright of a file that the page saves, so this watches its folder. */
async function takeDownload(): Promise<string> {
  for (let tries = 0; tries < 1200; tries++) {
    const [name, ...parts] = readdirSync(DOWNLOADS);
    const text = name && parts.length === 0 && readFileSync(join(DOWNLOADS, name), "utf8");
    if (text && !name.endsWith(".part")) {
      rmSync(join(DOWNLOADS, name));
      return text;
    }
    await setTimeout(100);
  }
  assert.fail("nothing was saved");
}

/** A test in a new browser window. It also fails if the page asks for anything but its own files. */
export function visit(name: string, body: (visit: Visit) => Promise<void>): void {
  test(name, async () => {
    const context = await browser.newContext({
      permissions: IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"],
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

/** Only the letters and digits, since the terminal and the page lay the same words out differently. */
export function words(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

/** The page's names for what was pasted, each with this text. */
export function asFiles(text: string): Record<string, string> {
  return { "pasted.txt": text, "pod.yaml": text, "manifests.yaml": text };
}

/** Fails unless the page answers what this command does. */
export async function assertAnswers(page: Visit, command: string, text = ""): Promise<void> {
  if (/^crashloop (explain|check)/.test(command)) {
    const shown = await page.said(":is(.answer, .details) :is(h3, p:not(.limit), li, pre, table)");
    assert.equal(words(shown.join("")), words(run(`${command} -o markdown`, asFiles(text))));
  } else {
    const reports = [JSON.parse(run(`${command} -o json`, asFiles(text)))].flat();
    const expected = reports.map(({ answer }: { answer: string }) => words(answer));
    assert.deepEqual(
      await page.answers(),
      expected,
      (await page.texts(".problem, .status")).join(),
    );
  }
}
