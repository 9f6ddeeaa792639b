// Where the form pushes the answer off the screen, as on a phone, a bar repeats its first words.

import { button, element } from "./dom.ts";

export class Glance {
  readonly root: HTMLElement;
  isOfExample = false;

  constructor(answer: HTMLElement, reply: HTMLElement) {
    this.root = button("", () => reply.scrollIntoView({ block: "start" }));
    this.root.className = "glance";
    // The answer counts as seen only once a few of its lines are.
    const options = { rootMargin: "100000px 0px -140px 0px" };
    new IntersectionObserver((changes) => {
      this.root.hidden = changes.at(-1)?.isIntersecting ?? false;
    }, options).observe(answer);
  }

  repeat(shown: HTMLElement): void {
    const columns = [...shown.querySelectorAll(".column")];
    const lines = columns.length > 0 ? columns.map(headline) : [shown.textContent];
    const lead = this.isOfExample ? "Example: " : "";
    this.root.replaceChildren(...lines.map((line) => element("span", "", lead + line)));
  }
}

/** The first sentence, or the first row of a table. */
function headline(column: Element): string {
  const first = column.querySelector("p, tbody tr");
  if (!(first instanceof HTMLTableRowElement)) return first?.textContent ?? "";
  const cells = [...first.cells].map(({ dataset, textContent }, index) =>
    index === 0 ? textContent : `${dataset.title?.toLowerCase()} ${textContent}`,
  );
  return cells.join(", ");
}
