// Shows the job that the address names.

import { Engine } from "./engine.ts";
import * as link from "./link.ts";
import { Panel } from "./panel.ts";

const engine = new Engine();
const first = new Panel("paste", engine);
const panels = [first, new Panel("ask", engine), new Panel("check", engine)];
let current = first;
let resizing: ReturnType<typeof setTimeout> | undefined;

function follow(): void {
  const wanted = link.read(location.hash);
  const named = panels.find(({ job }) => job === wanted.job);
  current = named ?? first;
  for (const panel of panels) panel.shown = panel === current;
  current.open(named ? wanted : { job: first.job });
}

addEventListener("hashchange", follow);
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => current.refit(), 250);
});
follow();
