// Builds the page into web/dist. With --no-wasm it keeps the WebAssembly that was built last, and
// with --quick it builds that incrementally, which leaves it large and slow.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { type BuildOptions, buildSync } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const targetDir = resolve("../target");

function cargo(words: string, ...paths: string[]): void {
  execFileSync("cargo", [...words.split(" "), ...paths], { stdio: "inherit" });
}

function addTarget(): void {
  const folder = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET]);
  if (!existsSync(folder.toString().trim())) {
    execFileSync("rustup", ["target", "add", TARGET], { stdio: "inherit" });
  }
}

function buildWasm(): void {
  const [profile, folder] = process.argv.includes("--quick") ? ["dev", "debug"] : ["web", "web"];
  addTarget();
  cargo(
    `build --locked -p crashloop-web --profile ${profile} --target ${TARGET} --target-dir`,
    `${targetDir}/web`,
  );
  cargo(
    "run --locked --manifest-path bindgen/Cargo.toml --target-dir",
    `${targetDir}/bindgen`,
    `${targetDir}/web/${TARGET}/${folder}/crashloop_web.wasm`,
    "generated",
  );
}

function bundle(): void {
  const common: BuildOptions = { bundle: true, minify: true, target: "es2022" };
  const worker = buildSync({ ...common, entryPoints: ["src/worker.ts"], write: false });
  rmSync("dist", { recursive: true, force: true });
  buildSync({
    ...common,
    entryPoints: ["src/main.ts", "src/style.css"],
    format: "esm",
    define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0]?.text) },
    loader: { ".txt": "text", ".yaml": "text", ".wasm": "file" },
    outdir: "dist",
  });
  copyFileSync("src/index.html", "dist/index.html");
}

if (!process.argv.includes("--no-wasm")) buildWasm();
bundle();
