// Starts the Chromium that CHROMIUM names, or else the one on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launch(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
