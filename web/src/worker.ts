// Runs the WebAssembly, off the main thread. It posts the parts of each reply by itself.

import init, { reply } from "../generated/crashloop_web.js";
import type { FromWorker, ToWorker } from "./protocol.ts";

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  let end: FromWorker = { crash: null };
  try {
    await init({ module_or_path: data.module });
    reply(JSON.stringify(data.request));
  } catch (error) {
    end = { crash: String(error) };
  }
  self.postMessage(end);
};
