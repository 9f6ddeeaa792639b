// One job: its form, and the reply to what the form says.

import { button, element } from "./dom.ts";
import type { Engine } from "./engine.ts";
import { LAYOUTS } from "./fields.ts";
import { Form } from "./form.ts";
import { prose } from "./prose.ts";
import type { Blanks, Fix, Job, Part, Problem } from "./protocol.ts";
import {
  adopted,
  lacksText,
  type Question,
  shownValues,
  textOf,
  usedValues,
  withText,
} from "./question.ts";
import { Reply } from "./reply.ts";

/** Half-typed text is often wrong, so a problem waits this long for the next key. */
const PROBLEM_DELAY_MS = 350;

export interface Navigation {
  /** Takes a small change of the question on show. */
  change(question: Question): void;
  /** Takes a whole new question, as a step that can be undone. */
  open(question: Question): void;
  latest(job: Job): Question;
}

export class Panel {
  readonly job: Job;
  readonly root: HTMLElement;
  readonly #engine: Engine;
  readonly #navigation: Navigation;
  readonly #form: Form;
  readonly #reply: Reply;
  #question: Question;
  #problemTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(job: Job, engine: Engine, navigation: Navigation) {
    this.job = job;
    this.#engine = engine;
    this.#navigation = navigation;
    this.#question = navigation.latest(job);
    this.#form = new Form(this.#question, navigation.change, navigation.open);
    this.#reply = new Reply(job, this.#form, {
      stop: () => this.#stop(),
      adoptExample: () => navigation.open(adopted(this.#question)),
      fix: (fix) => this.#ask(fix),
    });
    this.root = element("section", "", this.#form.root, this.#reply.root);
    this.root.setAttribute("aria-labelledby", `${job}-title`);
  }

  /** `replaced` is an earlier question that the user may want back. */
  show(question: Question, notices: string[], replaced: Question | undefined): void {
    this.#question = question;
    this.#form.show(question, replaced);
    this.#reply.introduce(question, notices);
    this.#ask();
  }

  /** Draws the chart again if it no longer fits, as when a phone is turned. */
  refit(): void {
    if (this.#reply.hasChartOfWrongWidth) this.#ask();
  }

  #ask(fix: Fix | null = null): void {
    const question = this.#question;
    const text = textOf(question);
    this.#cancel();
    const chartWidth = this.#reply.begin();
    if (lacksText(question)) {
      this.#askForText();
    } else if (LAYOUTS[this.job].text.isRequired && !text.trim()) {
      this.#form.clearBlame();
      this.#reply.end("Paste some text, and the answer shows here.");
    } else {
      let problem: Problem | undefined;
      this.#engine.ask(
        { job: this.job, fields: usedValues(question), text, chartWidth, fix },
        {
          part: (part) => {
            if (part.part === "problem") problem = part;
            else this.#take(part);
          },
          done: () => {
            const found = problem;
            if (!found) this.#reply.end();
            else this.#problemTimer = setTimeout(() => this.#blame(found), PROBLEM_DELAY_MS);
          },
        },
      );
    }
  }

  #take(part: Exclude<Part, Problem>): void {
    const question = this.#question;
    if (part.part === "fixed") {
      this.#navigation.open(withText(adopted(question), part.text, "typed"));
      this.#form.showChange(textOf(question));
    } else if (part.part === "blanks") {
      this.#form.fillBlanks(part);
      this.#showKind(part);
    } else {
      if (part.part === "answer") this.#form.clearBlame();
      if (part.part === "findings") this.#form.markLines(part.lines);
      this.#reply.show(part);
    }
  }

  /** A manifest says what it is, and so can a Job's flags among a pod's other flags. */
  #showKind({ values: { kind }, stated }: Blanks): void {
    const question = this.#question;
    const chosen = shownValues(question).kind;
    if (kind && chosen && kind !== chosen && (chosen === "pod" || stated.includes("kind"))) {
      this.#navigation.change({ ...question, values: { ...question.values, kind } });
    }
  }

  #askForText(): void {
    const message = "This address needs a pasted text that it does not hold. Paste that text here.";
    const without = button("Answer without it", () =>
      this.#navigation.open(withText(this.#question, "", "typed")),
    );
    this.#form.fillBlanks({ values: {}, stated: [] });
    this.#form.blame("text", [message]);
    this.#reply.end(
      "This address was made with a pasted text, and has no answer without it. ",
      ...(LAYOUTS[this.job].text.isRequired ? [] : [without]),
    );
  }

  #blame({ field, message, job }: Problem): void {
    const said = () => withCapital(prose(message, this.#form));
    const place = this.#form.blame(
      field,
      job ? [`This text is for ${LAYOUTS[job].name}.`] : said(),
    );
    if (job) {
      const { name } = LAYOUTS[job];
      const moved = () =>
        withText(this.#navigation.latest(job), textOf(this.#question), "replaced");
      const move = button(`Open it in ${name}`, () => this.#navigation.open(moved()));
      this.#reply.end(`This text is for ${name}. `, move);
    } else if (place) this.#reply.end("No answer yet. See ", place, ".");
    else this.#reply.end(...said());
  }

  #stop(): void {
    this.#cancel();
    this.#reply.end("Stopped. Change a setting to ask again.");
  }

  #cancel(): void {
    this.#engine.cancel();
    clearTimeout(this.#problemTimer);
  }
}

/** A terminal has "error:" before a message. A name such as backoffLimit stays as it is. */
function withCapital(pieces: (Node | string)[]): (Node | string)[] {
  const [first = "", ...rest] = pieces.filter((piece) => piece !== "");
  const capital = (letter: string) => letter.toUpperCase();
  return [typeof first === "string" ? first.replace(/^[a-z](?=[a-z]* )/, capital) : first, ...rest];
}
