// Bundles the recorder, as Node cannot load the port's modules as they are published.
import { readFile } from "node:fs/promises";
import { build } from "esbuild";

// Two changes to the port, which act only on a pod labelled "patched". Each tests the explanation
// of a difference from the model: see docs/accuracy.md.
const PATCHED = "pod.metadata?.labels?.patched";
const PATCHES = [
  {
    // The port ends a sync at the first container that it refuses. The kubelet goes on to the next.
    filter: /kuberuntime-manager\.js$/,
    find: /(startContainerResult\.fail\(backOffErr.*\s+)(return result;)/,
    put: `$1if (${PATCHED}) continue; $2`,
  },
  {
    // A sync's extra readiness pass races with the status that the sync stores. In the port the
    // pass always comes first, and here it comes second.
    filter: /prober-manager\.js$/,
    find: /(w\.triggerManualRun\(\));/,
    put: `if (${PATCHED}) setImmediate(() => $1); else $1;`,
  },
];

/** @type {import("esbuild").Plugin} */
const patch = {
  name: "patch",
  setup(bundler) {
    for (const { filter, find, put } of PATCHES) {
      bundler.onLoad({ filter }, async ({ path }) => {
        const source = await readFile(path, "utf8");
        if (!find.test(source)) throw new Error(`the patch no longer applies to ${path}`);
        return { contents: source.replace(find, put) };
      });
    }
  },
};

await build({
  entryPoints: ["record.mjs"],
  outfile: "node_modules/.cache/record.cjs",
  bundle: true,
  platform: "node",
  plugins: [patch],
});
