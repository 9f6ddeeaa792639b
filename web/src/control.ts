// One field of a form as elements: its label, a control for each case, and its hint.

import { element } from "./dom.ts";
import { type Field, SECOND, type Values } from "./fields.ts";
import { prose } from "./prose.ts";
import type { Blanks, Job } from "./protocol.ts";
import { blankWord } from "./question.ts";

export type Control = HTMLInputElement | HTMLSelectElement;

export class FieldView {
  readonly field: Field;
  readonly root: HTMLElement;
  readonly controls: Control[];
  readonly #job: Job;
  readonly #origin = element("span", "origin", "from the manifest");

  constructor(job: Job, field: Field) {
    this.#job = job;
    this.field = field;
    const { name, label, hint, options = [] } = field;
    if (field.control === "radios") {
      this.controls = options.map(([value]) => input("radio", name, value));
      const labels = this.controls.map((radio, index) =>
        element("label", "", radio, options[index]?.[1] ?? ""),
      );
      const legend = element("legend", "", label, this.#origin);
      this.root = element("fieldset", "field", legend, element("div", "choices", ...labels));
    } else if (field.control === "tick") {
      this.controls = [input("checkbox", name, "true")];
      this.root = element("div", "field", element("label", "tick", ...this.controls, label));
    } else {
      const first = this.#box(name);
      const second = field.isPaired ? [this.#box(SECOND + name)] : [];
      for (const box of second) box.ariaLabel = `${label}, second case`;
      this.controls = [first, ...second];
      const title = element("label", "", label);
      title.htmlFor = first.id = `${job}-${name}`;
      const boxes = element("div", "boxes", ...this.controls);
      this.root = element("div", "field", element("div", "", title, this.#origin), boxes);
    }
    if (hint) {
      const small = element("small", "", ...prose(hint));
      small.id = `${job}-${name}-hint`;
      for (const control of this.controls) control.setAttribute("aria-describedby", small.id);
      this.root.append(small);
    }
  }

  /** `ofExample` says whether a control's value is the example's. */
  show(shown: Values, ofExample: (name: string) => boolean): void {
    this.root.hidden = !(this.field.name in shown);
    this.root.classList.toggle(
      "is-blank",
      !shown[this.field.name] || this.field.control === "radios",
    );
    for (const [value, , shownIf] of this.field.options ?? []) {
      for (const option of this.root.querySelectorAll<HTMLOptionElement>(`[value="${value}"]`)) {
        const isHidden = !(shownIf?.(shown) ?? true);
        (option.closest("label") ?? option).hidden = isHidden;
        // Safari shows a hidden option.
        if (shownIf) option.disabled = isHidden;
      }
    }
    for (const control of this.controls) {
      const value = shown[control.name];
      control.hidden = value === undefined;
      control.classList.toggle("of-example", ofExample(control.name));
      if (this.field.control) (control as HTMLInputElement).checked = value === control.value;
      else if (control.value !== value) control.value = value ?? "";
    }
  }

  /** Shows in each blank control what it stands for. */
  fillBlanks({ values, stated }: Omit<Blanks, "part">): void {
    const { name } = this.field;
    const isOfManifest = stated.includes(name);
    this.root.classList.toggle("of-manifest", isOfManifest);
    for (const control of this.controls) {
      const text = values[control.name] ?? blankWord(this.#job, control.name);
      if (this.field.control) control.disabled = isOfManifest;
      else if (control instanceof HTMLInputElement) control.placeholder = text;
      else if (control.options[0]?.value === "") control.options[0].text = `(${text})`;
    }
  }

  #box(name: string): Control {
    const { options, initial } = this.field;
    if (!options) return input("text", name, "");
    const blank = initial ? [] : [new Option("", "")];
    const all = options.map(([value, label]) => new Option(label, value));
    return Object.assign(element("select", "", ...blank, ...all), { name });
  }
}

function input(type: string, name: string, value: string): HTMLInputElement {
  return Object.assign(element("input", ""), { type, name, value });
}
