// One job's form. It shows a question, and hands back the question that each edit makes.

import { type Control, FieldView } from "./control.ts";
import { button, element } from "./dom.ts";
import { Editor } from "./editor.ts";
import { EXAMPLES } from "./examples.ts";
import { LAYOUTS, SECOND } from "./fields.ts";
import { type Places, pointer, prose } from "./prose.ts";
import type { Blanks } from "./protocol.ts";
import {
  exampleOf,
  ofExample,
  type Question,
  showing,
  shownValues,
  textOf,
  withText,
  withValue,
} from "./question.ts";

type Take = (question: Question) => void;

export class Form implements Places {
  readonly root = element("form", "");
  readonly #fields: FieldView[];
  readonly #editor: Editor;
  readonly #cases = element("div", "boxes cases", ...["Base", "Second case"].map(title));
  readonly #problem = element("p", "problem");
  readonly #offers = element("div", "offers");
  readonly #change: Take;
  readonly #open: Take;
  #question: Question;

  /** `change` takes a small edit, and `open` a whole new question. */
  constructor(question: Question, change: Take, open: Take) {
    const { job } = question;
    const layout = LAYOUTS[job];
    this.#question = question;
    this.#change = change;
    this.#open = open;
    this.#editor = new Editor((text, edit) => change(withText(this.#question, text, edit)));
    const main = layout.main.map((field) => new FieldView(job, field));
    const more = layout.more.map((field) => new FieldView(job, field));
    this.#fields = [...main, ...more];
    for (const control of this.#controls()) {
      control.oninput = () => {
        const isOff =
          control instanceof HTMLInputElement && control.type === "checkbox" && !control.checked;
        change(withValue(this.#question, control.name, isOff ? "" : control.value));
      };
    }

    const heading = element("h2", "", layout.title);
    heading.id = `${job}-title`;
    this.#problem.id = `${job}-problem`;
    this.#problem.role = "alert";
    this.#cases.ariaHidden = "true";
    Object.assign(this.root, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
    this.root.onsubmit = (event) => event.preventDefault();
    this.root.append(
      heading,
      this.#examples(),
      this.#offers,
      this.#textField(),
      ...main.map(({ root }) => root),
      folded("More settings", ...more.map(({ root }) => root)),
    );
    main.find(({ field }) => field.name === "compare")?.root.append(this.#cases);
    this.fillBlanks({ values: {}, stated: [] });
  }

  show(question: Question, replaced: Question | undefined): void {
    this.#question = question;
    const example = exampleOf(question);
    const shown = shownValues(question);
    const isOfExample = (name: string) =>
      example?.values?.[name] !== undefined && !(name in question.values);
    for (const field of this.#fields) field.show(shown, isOfExample);
    for (const control of this.#controls()) if (shown[control.name]) reveal(control);
    this.#cases.hidden = !shown.compare;
    this.#editor.show(textOf(question), example?.text !== undefined);
    if (question.textId) reveal(this.#editor.box);

    for (const pick of this.root.querySelectorAll<HTMLElement>("[data-example]")) {
      pick.ariaPressed = String(pick.dataset.example === example?.name);
    }
    this.#offers.replaceChildren(
      ...(replaced ? [button("Bring back what you had", () => this.#open(replaced))] : []),
    );
  }

  fillBlanks(blanks: Omit<Blanks, "part">): void {
    for (const field of this.#fields) field.fillBlanks(blanks);
  }

  markLines(lines: number[]): void {
    this.#editor.mark(lines);
  }

  showChange(oldText: string): void {
    this.#editor.selectChange(oldText);
  }

  /** Puts the message beside its field, and gives a pointer to that field if it is on show. */
  blame(name: string | null, message: (Node | string)[]): HTMLElement | undefined {
    this.clearBlame();
    const control = name === "text" ? this.#editor.box : this.#shownControl(name ?? "");
    if (!control) return undefined;
    control.ariaInvalid = "true";
    control.setAttribute("aria-errormessage", this.#problem.id);
    this.#problem.replaceChildren(...message);
    control.closest(".field")?.append(this.#problem);
    reveal(control);
    const label = this.labelOf(control.name.replace(SECOND, ""));
    return pointer(label ? `“${label}”` : "the pasted text", () => goTo(control));
  }

  clearBlame(): void {
    this.#problem.remove();
    for (const control of this.root.querySelectorAll("[aria-invalid]")) {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-errormessage");
    }
  }

  labelOf(flag: string): string | undefined {
    return this.#fieldOf(flag)?.field.label;
  }

  goToField(flag: string): void {
    const view = this.#fieldOf(flag) ?? this.#fieldOf("flags");
    if (view?.root.hidden) this.#change(showing(this.#question, view.field.name));
    if (view?.controls[0]) goTo(view.controls[0]);
  }

  goToLine(line: number): void {
    reveal(this.#editor.box);
    this.#editor.select(line);
  }

  #fieldOf(flag: string): FieldView | undefined {
    return this.#fields.find(({ field }) => [field.name, field.alias].includes(flag));
  }

  #shownControl(name: string): Control | undefined {
    return this.#controls().find((control) => control.name === name && !control.hidden);
  }

  #controls(): Control[] {
    return this.#fields.flatMap(({ controls }) => controls);
  }

  #examples(): HTMLElement {
    const { job } = this.#question;
    const picks = EXAMPLES[job].map(({ name, label }) => {
      const pick = button(label, () => this.#open(ofExample(job, name)));
      pick.dataset.example = name;
      return pick;
    });
    return element("div", "examples", "Examples:", ...picks);
  }

  #textField(): HTMLElement {
    const { job } = this.#question;
    const { label, rows, isRequired } = LAYOUTS[job].text;
    const { box, root } = this.#editor;
    const caption = element("label", "", ...prose(isRequired ? label : "Paste its YAML or JSON"));
    caption.htmlFor = box.id = `${job}-text`;
    box.rows = rows;
    const field = element("div", "field", caption, root);
    return isRequired ? field : folded(label, field);
  }
}

function title(text: string): HTMLElement {
  return element("span", "", text);
}

function folded(summary: string, ...content: Node[]): HTMLElement {
  return element("details", "", element("summary", "", summary), ...content);
}

function reveal(control: HTMLElement): void {
  control.closest("details")?.setAttribute("open", "");
}

function goTo(control: HTMLElement): void {
  reveal(control);
  control.focus({ preventScroll: true });
  control.scrollIntoView({ block: "center" });
}
