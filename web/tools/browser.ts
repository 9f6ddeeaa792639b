// Starts the browser that CHROMIUM or FIREFOX names, or else the one on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, firefox } from "playwright-core";

export function launch(): Promise<Browser> {
  const executablePath = find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function launchFirefox(downloadsPath: string): Promise<Browser> {
  const executablePath = find("FIREFOX", ["firefox-esr", "firefox"]);
  // This channel drives Mozilla's own build, by WebDriver BiDi. Playwright 1.66 needs a
  // command that Firefox ESR 153 lacks.
  return firefox.launch({ executablePath, downloadsPath, channel: "moz-firefox" });
}

function find(variable: string, names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? places.find(existsSync);
  if (!found) throw new Error(`Install ${names[0]}, or set ${variable} to its path.`);
  return found;
}
