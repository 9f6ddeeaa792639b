// What stands beside a form. Nothing in it that belongs to an earlier question can be used, and
// nothing of that kind is left once the reply has ended.

import { button, element } from "./dom.ts";
import { Glance } from "./glance.ts";
import type { Places } from "./prose.ts";
import type { Answer, Chart, Details, Findings, Fix, Job } from "./protocol.ts";
import { exampleOf, type Question } from "./question.ts";
import { Renderer } from "./render.ts";
import { Share } from "./share.ts";
import { fitTables } from "./table.ts";

/** Below this a chart is scaled down instead, or its title would be cut. */
const NARROWEST_CHART = 430;

interface Actions {
  stop(): void;
  adoptExample(): void;
  fix(fix: Fix): void;
}

export class Reply {
  readonly root = element("div", "reply");
  readonly #notices = element("div", "notices");
  readonly #status = element("p", "status");
  readonly #slots = {
    answer: element("div", "answer"),
    fixes: element("div", "fixes actions"),
    remarks: element("div", "remarks"),
    chart: element("div", "chart"),
    details: element("div", "details"),
    commands: element("div", "commands"),
  };
  readonly #share = new Share();
  readonly #glance: Glance;
  readonly #render: Renderer;
  readonly #actions: Actions;
  #chartWidth = 0;

  constructor(job: Job, places: Places, actions: Actions) {
    const { answer, fixes, remarks, chart, details, commands } = this.#slots;
    this.#actions = actions;
    this.#render = new Renderer(job, places, actions.fix);
    answer.ariaLive = "polite";
    this.#status.role = "status";
    const top = element("div", "top", answer, this.#status);
    this.#glance = new Glance(top, this.root);
    this.root.append(
      element("p", "working", "Working… ", button("Stop", actions.stop)),
      ...[this.#notices, top, fixes, remarks, chart, details],
      element("div", "same", element("h3", "", "The same in a terminal"), commands),
      this.#share.root,
      this.#glance.root,
    );
    let width = 0;
    new ResizeObserver(() => {
      if (width !== this.root.clientWidth) requestAnimationFrame(() => fitTables(this.root));
      width = this.root.clientWidth;
    }).observe(this.root);
  }

  introduce(question: Question, notices: string[]): void {
    const example = exampleOf(question);
    const own = example?.text ? "paste or type" : "fill in anything";
    const ofExample = `This is an example. It goes when you ${own}.`;
    const adopt = button("Edit this example", this.#actions.adoptExample);
    this.#notices.replaceChildren(
      ...(example ? [element("p", "example", ofExample, adopt)] : []),
      ...notices.map((notice) => element("p", "notice", notice)),
    );
    this.#glance.isOfExample = example !== undefined;
    this.#share.offer(question);
  }

  /** Marks all that is on show as old, and gives the width for the next chart. */
  begin(): number {
    for (const slot of Object.values(this.#slots)) {
      slot.classList.add("stale");
      for (const stale of slot.querySelectorAll("button")) stale.disabled = true;
    }
    this.root.dataset.state = "working";
    this.#status.replaceChildren();
    this.#chartWidth = this.#bestChartWidth();
    return this.#chartWidth;
  }

  show(part: Answer | Chart | Details | Findings): void {
    const { answer, fixes, remarks, chart, details, commands } = this.#slots;
    const render = this.#render;
    if (part.part === "answer") {
      fill(answer, render.answer(part));
      fill(remarks, render.remarks(part));
      fill(commands, [render.code(part.command)]);
      this.#glance.repeat(answer);
    } else if (part.part === "findings") {
      fill(fixes, render.fixes(part));
    } else if (part.part === "chart") {
      fill(chart, render.chart(part));
    } else {
      fill(details, render.details(part));
      if (part.command) commands.append(render.code(part.command));
    }
    fitTables(this.root);
  }

  end(...status: (Node | string)[]): void {
    for (const slot of Object.values(this.#slots)) {
      if (slot.classList.contains("stale")) fill(slot, []);
    }
    this.#status.replaceChildren(...status);
    if (!this.#slots.answer.hasChildNodes()) this.#glance.repeat(this.#status);
    this.root.dataset.state = "done";
  }

  get hasChartOfWrongWidth(): boolean {
    const change = Math.abs(this.#bestChartWidth() - this.#chartWidth);
    return change > 40 && this.#slots.chart.hasChildNodes();
  }

  #bestChartWidth(): number {
    return Math.max(this.root.clientWidth, NARROWEST_CHART);
  }
}

function fill(slot: HTMLElement, nodes: Node[]): void {
  slot.classList.remove("stale");
  slot.replaceChildren(...nodes);
}
