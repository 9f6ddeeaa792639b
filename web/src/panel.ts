// One job: its form, and the reply beside it.

import { copy, find } from "./dom.ts";
import type { Engine } from "./engine.ts";
import { Form } from "./form.ts";
import * as link from "./link.ts";
import type { Job, Part, Problem } from "./protocol.ts";
import * as render from "./render.ts";

/** Half-typed text is often wrong, so a problem waits this long for the next key. */
const PROBLEM_DELAY_MS = 350;
/** Below this a chart is scaled down instead, or its title would be cut. */
const NARROWEST_CHART = 430;
const SLOTS = ["answer", "remarks", "chart", "details", "commands"] as const;
type Slot = (typeof SLOTS)[number];

export class Panel {
  readonly job: Job;
  readonly #section: HTMLElement;
  readonly #engine: Engine;
  readonly #form: Form;
  readonly #reply: HTMLElement;
  /** The slots that still show an earlier question's reply. */
  readonly #stale = new Set<Slot>();
  #problemTimer: ReturnType<typeof setTimeout> | undefined;
  #chartWidth = 0;

  constructor(job: Job, engine: Engine) {
    this.job = job;
    this.#engine = engine;
    this.#section = find(document, `#${job}-job`);
    this.#form = new Form(find(this.#section, "form"), () => this.ask());
    this.#section.append(find<HTMLTemplateElement>(document, "#reply").content.cloneNode(true));
    this.#reply = find(this.#section, ".reply");
    this.#find(".stop").onclick = () => this.#stop();
    this.#find(".copy-link").onclick = () => this.#copyLink();
    this.#find(".with-text").onchange = () => this.#find(".link").replaceChildren();
  }

  set shown(isShown: boolean) {
    this.#section.hidden = !isShown;
    find(document, `nav a[href="#${this.job}"]`).ariaCurrent = isShown ? "page" : null;
  }

  /** Fills in the form from a link, and answers it. */
  async open({ fields, packedText }: link.Link): Promise<void> {
    if (fields) this.#form.fields = fields;
    try {
      if (packedText !== undefined) this.#form.text = await link.unpack(packedText);
    } catch {
      this.#form.text = "";
      this.#begin();
      const message = "The text in this link is damaged. Perhaps the link was cut short.";
      return this.#showProblem({ part: "problem", field: "text", message });
    }
    this.ask();
  }

  ask(): void {
    this.#begin();
    if (this.#form.lacksText) {
      this.#form.clearBlame();
      this.#end("Paste some text, and the answer shows here.");
      return;
    }
    const { fields, text } = this.#form;
    const clock = Math.floor(Date.now() / 1000);
    this.#chartWidth = this.#bestChartWidth();
    let problem: Problem | undefined;
    this.#engine.ask(
      { job: this.job, fields, text, clock, chartWidth: this.#chartWidth },
      {
        part: (part) => {
          if (part.part === "problem") problem = part;
          else this.#show(part);
        },
        done: () => {
          const found = problem;
          if (!found) this.#end("");
          else this.#problemTimer = setTimeout(() => this.#showProblem(found), PROBLEM_DELAY_MS);
        },
      },
    );
  }

  /** Draws the chart again if it no longer fits, as when a phone is turned. */
  refit(): void {
    const change = Math.abs(this.#bestChartWidth() - this.#chartWidth);
    if (change > 40 && this.#find(".chart").hasChildNodes()) this.ask();
  }

  #bestChartWidth(): number {
    return Math.max(this.#reply.clientWidth, NARROWEST_CHART);
  }

  #begin(): void {
    this.#engine.cancel();
    clearTimeout(this.#problemTimer);
    for (const slot of SLOTS) {
      this.#stale.add(slot);
      this.#find(`.${slot}`).classList.add("stale");
    }
    this.#reply.dataset.state = "working";
    this.#find(".status").textContent = "";
    this.#find(".example").hidden = !this.#form.isExample;
    this.#find(".with-text").hidden = this.#form.isExample || !this.#form.text.trim();
    this.#find(".link").textContent = "";
    try {
      history.replaceState(null, "", link.write(this.job, this.#form.fields));
    } catch {
      // Safari refuses when a key is held down. The next change catches up.
    }
  }

  #show(part: Exclude<Part, Problem>): void {
    if (part.part === "answer") {
      this.#form.clearBlame();
      this.#fill("answer", render.answer(part));
      this.#fill("remarks", render.remarks(part));
      this.#fill("commands", [render.code(part.command)]);
    } else if (part.part === "chart") {
      this.#fill("chart", render.chart(part, this.job));
    } else {
      this.#fill("details", render.details(part, this.job));
      if (part.command) this.#find(".commands").append(render.code(part.command));
    }
  }

  #showProblem(problem: Problem): void {
    const isBesideField = this.#form.blame(problem);
    this.#end(isBesideField ? "No answer yet: see the message by the field." : problem.message);
  }

  #stop(): void {
    this.#engine.cancel();
    clearTimeout(this.#problemTimer);
    this.#end("Stopped. Change a setting to ask again.");
  }

  /** Leaves nothing on show that belongs to an earlier question. */
  #end(status: string): void {
    for (const slot of this.#stale) this.#fill(slot, []);
    this.#find(".status").textContent = status;
    this.#reply.dataset.state = "done";
  }

  #fill(slot: Slot, nodes: Node[]): void {
    this.#stale.delete(slot);
    this.#find(`.${slot}`).classList.remove("stale");
    this.#find(`.${slot}`).replaceChildren(...nodes);
  }

  async #copyLink(): Promise<void> {
    const { fields, text, isExample } = this.#form;
    const isAsked = find<HTMLInputElement>(this.#reply, ".with-text input").checked;
    const packed = text.trim() && (isAsked || isExample) ? await link.pack(text) : undefined;
    const shown = this.#find(".link");
    shown.textContent = new URL(link.write(this.job, fields, packed), location.href).href;
    await copy(shown, this.#find(".copy-link"));
  }

  #find(selector: string): HTMLElement {
    return find(this.#reply, selector);
  }
}
