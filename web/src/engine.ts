// Asks the worker one question at a time. A new question cancels the old one.

import wasmUrl from "../generated/crashloop_web_bg.wasm?url";
import type { FromWorker, Part, Request, ToWorker } from "./protocol.ts";

/** The bundle of worker.ts, which the build puts here. */
declare const WORKER_SOURCE: string;

/** A cancelled question gets this long to end by itself, which is cheaper than a new worker. */
const GRACE_MS = 60;

export interface Listener {
  part(part: Part): void;
  done(): void;
}

interface Question {
  request: Request;
  listener: Listener;
}

// A worker made from a blob is bound by the page's Content-Security-Policy. One from a file is not.
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

export class Engine {
  #module = compile();
  #worker: Worker | undefined = this.#spawn();
  /** The question that is still wanted, and the one that the worker has. */
  #wanted: Question | undefined;
  #running: Question | undefined;
  #grace: ReturnType<typeof setTimeout> | undefined;

  ask(request: Request, listener: Listener): void {
    this.cancel();
    this.#wanted = { request, listener };
    if (!this.#running) this.#start();
  }

  cancel(): void {
    this.#wanted = undefined;
    if (!this.#running) return;
    this.#grace ??= setTimeout(() => {
      this.#discardWorker();
      this.#finish();
    }, GRACE_MS);
  }

  async #start(): Promise<void> {
    try {
      const module = await this.#module;
      if (this.#running || !this.#wanted) return;
      this.#running = this.#wanted;
      this.#worker ??= this.#spawn();
      this.#worker.postMessage({ module, request: this.#running.request } satisfies ToWorker);
    } catch (error) {
      this.#running = this.#wanted;
      this.#fail(`The simulator could not be loaded (${error}). Reload the page to try again.`);
    }
  }

  #spawn(): Worker {
    const worker = new Worker(workerUrl);
    worker.onerror = (event) => this.#fail(`The simulator could not start (${event.message}).`);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (worker !== this.#worker) return;
      if (typeof data === "string") this.#listener()?.part(JSON.parse(data));
      else if (data.crash === null) this.#finish();
      else this.#fail(`The simulator stopped (${data.crash}). Try the crashloop command instead.`);
    };
    return worker;
  }

  #listener(): Listener | undefined {
    return this.#running === this.#wanted ? this.#running?.listener : undefined;
  }

  #fail(message: string): void {
    this.#listener()?.part({ part: "problem", field: null, message, job: null });
    this.#discardWorker();
    this.#finish();
  }

  #discardWorker(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #finish(): void {
    const listener = this.#listener();
    clearTimeout(this.#grace);
    this.#grace = this.#running = undefined;
    if (listener) {
      this.#wanted = undefined;
      listener.done();
    }
    if (this.#wanted) this.#start();
  }
}

async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL(wasmUrl, import.meta.url));
  if (!response.ok) throw new Error(`status ${response.status}`);
  // Streaming is quicker, but needs a type that not every server sends.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
