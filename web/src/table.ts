// Tables. One that is too wide for its place becomes a card for each row, so no column is out of view.

import { element } from "./dom.ts";

/** A browser takes seconds to lay out many more. */
const MOST_ROWS = 500;
/** A table with more rows scrolls in its own box. */
const SHORT = 12;
/** The styles that a table takes, one after another, until it fits. */
const NARROWER = ["wrapped", "cards"];

export function table([titles = [], ...rows]: string[][]): HTMLElement {
  const cell = (text: string, column: number) => {
    const made = element("td", "", text);
    made.dataset.title = titles[column] ?? "";
    return made;
  };
  const head = element("tr", "", ...titles.map((title) => element(title ? "th" : "td", "", title)));
  const body = rows.slice(0, MOST_ROWS).map((cells) => element("tr", "", ...cells.map(cell)));
  const grid = element("table", "", element("thead", "", head), element("tbody", "", ...body));
  if (rows.length > MOST_ROWS) {
    grid.createCaption().append(`The first ${MOST_ROWS} of ${rows.length} rows. The CSV has all.`);
  }
  const scroller = element("div", rows.length > SHORT ? "table long" : "table", grid);
  // It must scroll by keyboard too.
  scroller.tabIndex = 0;
  scroller.role = "group";
  scroller.ariaLabel = "Table";
  return scroller;
}

export function fitTables(root: HTMLElement): void {
  for (const scroller of root.querySelectorAll(".table")) {
    scroller.classList.remove(...NARROWER);
    for (const style of NARROWER) {
      if (scroller.scrollWidth > scroller.clientWidth) scroller.classList.add(style);
    }
  }
}
