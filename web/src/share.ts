// Copying a link. A pasted text goes in only if the user asks for that, for this one link.

import { address, addressWithText } from "./address.ts";
import { button, copy, element } from "./dom.ts";
import { prose } from "./prose.ts";
import type { Question } from "./question.ts";

const WARNING =
  "Anyone with the link can then read it. Look for passwords first: `kubectl describe` and " +
  "manifests show environment variables.";

export class Share {
  readonly #tick = Object.assign(element("input", ""), { type: "checkbox" });
  readonly #withText = element(
    "div",
    "with-text",
    element("label", "tick", this.#tick, "Put the pasted text in the link"),
    element("small", "", ...prose(WARNING)),
  );
  readonly #link = element("pre", "link");
  readonly #actions = element("div", "actions");
  readonly root = element("div", "share", this.#withText, this.#actions, this.#link);

  offer(question: Question): void {
    this.#tick.checked = false;
    this.#withText.hidden = !question.text.trim();
    this.#link.replaceChildren();
    this.#actions.replaceChildren(button("Copy link", (pressed) => this.#copy(question, pressed)));
  }

  async #copy(question: Question, pressed: HTMLElement): Promise<void> {
    const hash = this.#tick.checked ? await addressWithText(question) : address(question);
    this.#tick.checked = false;
    this.#link.textContent = new URL(hash, location.href).href;
    await copy(this.#link, pressed);
  }
}
