// The parts of a reply as elements.

import { button, copy, element, saveButton } from "./dom.ts";
import { type Places, prose } from "./prose.ts";
import type { Answer, Block, Chart, Details, Findings, Fix, Job, Phrases } from "./protocol.ts";
import { table } from "./table.ts";

const MOST_FIX_BUTTONS = 4;

export class Renderer {
  readonly #job: Job;
  readonly #places: Places;
  readonly #apply: (fix: Fix) => void;
  /** The workloads that the latest review can fix. */
  #fixable: string[] = [];

  constructor(job: Job, places: Places, apply: (fix: Fix) => void) {
    this.#apply = apply;
    this.#job = job;
    this.#places = places;
  }

  answer({ columns }: Answer): Node[] {
    return columns.map(({ label, blocks, assumed }) => {
      const heading = label === null ? [] : [element("h3", "case", this.#unlinked(label))];
      const basis = assumed === null ? [] : [element("small", "assumed", `Assumed: ${assumed}.`)];
      return element("div", "column", ...heading, ...this.#blocks(blocks), ...basis);
    });
  }

  remarks({ remarks }: Answer): Node[] {
    return remarks.map(({ kind, text }) => {
      const [first = "", ...toCopy] = text.split("\n");
      const sentence = this.#paragraph(first);
      sentence.prepend(element("strong", kind, `${kind}:`), " ");
      return element("div", "", sentence, ...(toCopy.length ? [this.code(toCopy.join("\n"))] : []));
    });
  }

  fixes({ fixes }: Findings): Node[] {
    this.#fixable = fixes;
    const each = fixes.map((name, one) => button(`Fix ${name}`, () => this.#apply({ one })));
    if (each.length < 2) return each;
    const all = button("Fix them all", () => this.#apply("all"));
    const folded = () => element("details", "", element("summary", "", "Or one of them"), ...each);
    return each.length > MOST_FIX_BUTTONS ? [all, folded()] : [all, ...each];
  }

  chart({ svg, description, limit }: Chart): Node[] {
    // In an image, an SVG can neither run a script nor load anything.
    const image = element("img", "");
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    image.alt = description;
    image.decoding = "sync";
    const name = `crashloop-${this.#job}.svg`;
    return [
      image,
      this.#footer(saveButton("Save chart as SVG", name, "image/svg+xml", svg), limit),
    ];
  }

  details({ blocks, csv, limit }: Details): Node[] {
    const save = saveButton("Save table as CSV", `crashloop-${this.#job}.csv`, "text/csv", csv);
    return [...this.#blocks(blocks), this.#footer(save, limit)];
  }

  code(text: string): HTMLElement {
    const shown = element("pre", "", ...text.split(/('?--[a-z-]{1,24})/).map(keepFlagWhole));
    // Wrapping would hide where lines end, and spoil YAML's indentation.
    if (text.includes("\n")) Object.assign(shown, { className: "lines", tabIndex: 0 });
    const copier = button("Copy", (pressed) => copy(shown, pressed));
    return element("div", "code", shown, copier);
  }

  #footer(save: HTMLElement, limit: string | null): HTMLElement {
    const said = limit ? [element("p", "limit", ...prose(limit, this.#places))] : [];
    return element("div", "actions", save, ...said);
  }

  #blocks(blocks: Block[]): HTMLElement[] {
    return blocks.flatMap((block) => this.#block(block));
  }

  #block(block: Block): HTMLElement[] {
    const lead = (text: string) => (text ? [this.#paragraph(text)] : []);
    switch (block.block) {
      case "heading":
        return [this.#heading(block.text)];
      case "sentences":
        return block.lines.map((line) => element("p", "", ...this.#phrases(line)));
      case "list": {
        const items = block.items.map((item) => element("li", "", ...this.#phrases(item)));
        return [...lead(block.lead), element("ul", "", ...items)];
      }
      case "code":
        return [...lead(block.lead), this.code(block.text)];
      case "listing":
        return [this.code(block.text)];
      case "table": {
        const cell = (text: string) => (text.startsWith("--") ? this.#unlinked(text) : text);
        return [table(block.rows.map((row) => row.map(cell)))];
      }
      case "section":
        return this.#section(block.heading, block.blocks);
    }
  }

  #section(heading: string, blocks: Block[]): HTMLElement[] {
    const shown = this.#blocks(blocks);
    if (heading.startsWith("fix:")) {
      // A copy of a fix would lack the indent of its place, and break the manifest.
      const one = this.#fixable.findIndex((name) => heading.endsWith(` ${name}`));
      for (const code of shown) code.querySelector("button")?.remove();
      if (one >= 0)
        shown.push(
          element(
            "div",
            "",
            button("Apply this fix", () => this.#apply({ one })),
          ),
        );
    }
    return [this.#heading(heading), ...shown];
  }

  #phrases(phrases: Phrases): (Node | string)[] {
    return phrases.flatMap(({ text, code }) =>
      code ? [element("code", "", text)] : prose(text, this.#places),
    );
  }

  #heading(text: string): HTMLElement {
    const [, severity = "", rest = ""] = /^(error|warning|fix)?(.*)$/s.exec(text) ?? [];
    const mark = severity ? [element("strong", severity, severity)] : [];
    return element("h3", "", ...mark, ...prose(rest, this.#places));
  }

  #paragraph(text: string): HTMLElement {
    return element("p", "", ...prose(text, this.#places));
  }

  /** A case's label, which is flags, with the names of their fields. */
  #unlinked(label: string): string {
    return label.replace(/--([a-z-]+)=?/g, (flag, name) => {
      const field = this.#places.labelOf(name);
      return field ? `${field} ` : flag;
    });
  }
}

/** A browser would break a line at any of a flag's hyphens. */
function keepFlagWhole(piece: string, index: number): Node | string {
  return index % 2 ? element("span", "flag", piece) : piece;
}
