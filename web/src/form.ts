// One job's fields: reading them, filling them in, and marking the one at fault.

import { element, find } from "./dom.ts";
import { EXAMPLES } from "./examples.ts";
import type { Fields, Problem } from "./protocol.ts";

export class Form {
  readonly #form: HTMLFormElement;
  readonly #inputs: HTMLInputElement[];
  readonly #text: HTMLTextAreaElement;
  readonly #problem = element("p", "problem");

  constructor(form: HTMLFormElement, onChange: () => void) {
    this.#form = form;
    this.#inputs = [...form.querySelectorAll("input")];
    this.#text = find(form, "textarea");
    this.#problem.id = `${form.closest("section")?.id}-problem`;
    this.#problem.role = "alert";

    const examples = [...form.querySelectorAll<HTMLElement>("[data-example]")];
    const example = (from?: HTMLElement) => EXAMPLES[from?.dataset.example ?? ""] ?? "";
    this.text = example(examples[0]);
    for (const button of examples) {
      button.onclick = () => {
        this.text = example(button);
        onChange();
      };
    }
    // A paste is meant to replace the example, not to land in the middle of it.
    this.#text.onpaste = () => {
      if (this.isExample) this.#text.select();
    };
    form.oninput = onChange;
    form.onsubmit = (event) => {
      event.preventDefault();
      onChange();
    };
  }

  get text(): string {
    return this.#text.value;
  }

  set text(text: string) {
    this.#text.value = text;
    if (text) reveal(this.#text);
  }

  get isExample(): boolean {
    return Object.values(EXAMPLES).includes(this.text);
  }

  /** Whether the job is about the text, and so has no answer without one. */
  get lacksText(): boolean {
    return this.#text.required && !this.text.trim();
  }

  get fields(): Fields {
    const isSet = (input: HTMLInputElement) =>
      input.type === "checkbox" ? input.checked : input.value.trim() !== "";
    return this.#inputs.filter(isSet).map((input) => [input.name, input.value]);
  }

  set fields(fields: Fields) {
    const given = new Map(fields);
    for (const input of this.#inputs) {
      if (input.type === "checkbox") input.checked = given.has(input.name);
      else input.value = given.get(input.name) ?? "";
      if (given.has(input.name)) reveal(input);
    }
  }

  /** Puts the message beside its field, and says whether the form has that field. */
  blame({ field, message }: Problem): boolean {
    this.clearBlame();
    const control = [...this.#inputs, this.#text].find(({ name }) => name === field);
    if (!control) return false;
    control.ariaInvalid = "true";
    control.setAttribute("aria-errormessage", this.#problem.id);
    this.#problem.textContent = message;
    control.closest(".field")?.append(this.#problem);
    reveal(control);
    return true;
  }

  clearBlame(): void {
    this.#problem.remove();
    for (const control of this.#form.querySelectorAll("[aria-invalid]")) {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-errormessage");
    }
  }
}

function reveal(control: HTMLElement): void {
  control.closest("details")?.setAttribute("open", "");
}
