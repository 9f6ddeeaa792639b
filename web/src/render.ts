// The parts of a reply as elements.

import { button, copy, element, saveButton } from "./dom.ts";
import type { Answer, Block, Chart, Details, Job, Span } from "./protocol.ts";

/** A browser takes seconds to lay out many more. */
const MOST_ROWS = 500;

export function answer({ columns }: Answer): Node[] {
  return columns.map(({ label, blocks }) => {
    const heading = label === null ? [] : [element("h3", "case", label)];
    return element("div", "column", ...heading, ...blocks.map(block));
  });
}

export function remarks({ remarks }: Answer): Node[] {
  return remarks.map(({ kind, text }) => {
    const [first = "", ...toCopy] = text.split("\n");
    const sentence = element("p", "", element("strong", kind, `${kind}:`), " ", first);
    return element("div", "", sentence, ...(toCopy.length ? [code(toCopy.join("\n"))] : []));
  });
}

export function chart({ svg, description }: Chart, job: Job): Node[] {
  // In an image, an SVG can neither run a script nor load anything.
  const image = element("img", "");
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  image.alt = description;
  image.decoding = "sync";
  const save = saveButton("Save chart as SVG", `crashloop-${job}.svg`, "image/svg+xml", svg);
  return [image, element("div", "actions", save)];
}

export function details({ blocks, csv }: Details, job: Job): Node[] {
  const save = saveButton("Save table as CSV", `crashloop-${job}.csv`, "text/csv", csv);
  return [...blocks.map(block), element("div", "actions", save)];
}

export function code(text: string): HTMLElement {
  const shown = element("pre", "", ...text.split(/('?--[a-z-]{1,24})/).map(keepFlagWhole));
  // Wrapping would hide where lines end, and spoil YAML's indentation.
  shown.classList.toggle("lines", text.includes("\n"));
  const copier = button("Copy", (pressed) => copy(shown, pressed));
  return element("div", "code", shown, copier);
}

/** A browser would break a line at any of a flag's hyphens. */
function keepFlagWhole(piece: string, index: number): Node | string {
  return index % 2 ? element("span", "flag", piece) : piece;
}

function block(block: Block): HTMLElement {
  switch (block.block) {
    case "heading":
      return element("h3", "", ...block.content.map(span));
    case "paragraph":
      return element("p", "", ...block.content.map(span));
    case "list":
      return element(
        "ul",
        "",
        ...block.content.map((item) => element("li", "", ...item.map(span))),
      );
    case "code":
      return code(block.content);
    case "table":
      return table(block.content);
  }
}

function span({ style, text }: Span): Node | string {
  if (style === "plain") return text;
  const isSeverity = style === "strong" && ["error", "warning"].includes(text);
  return element(style, isSeverity ? text : "", text);
}

function table([titles = [], ...rows]: string[][]): HTMLElement {
  const row = (tag: "th" | "td", cells: string[]) =>
    element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const body = element("tbody", "", ...rows.slice(0, MOST_ROWS).map((cells) => row("td", cells)));
  const grid = element("table", "", element("thead", "", row("th", titles)), body);
  if (rows.length > MOST_ROWS) {
    grid.createCaption().append(`The first ${MOST_ROWS} of ${rows.length} rows. The CSV has all.`);
  }
  const scroller = element("div", "table", grid);
  // It can be wider than the screen, and must then scroll by keyboard too.
  scroller.tabIndex = 0;
  scroller.role = "group";
  scroller.ariaLabel = "Table";
  return scroller;
}
