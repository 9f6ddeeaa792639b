// The box for pasted text, with numbered lines.

import { element } from "./dom.ts";
import type { Edit } from "./question.ts";

/** Several lines, or as many words as a row of kubectl's has. */
const WHOLE_LINES = /\n|^(\S+ +){4}/;

export class Editor {
  readonly box = element("textarea", "");
  readonly #numbers = element("div", "numbers");
  readonly root = element("div", "editor", this.#numbers, this.box);
  #isExample = false;
  #marked = new Set<number>();
  #lineCount = 1;

  constructor(onEdit: (text: string, edit: Edit) => void) {
    const { box } = this;
    let edit: Edit = "typed";
    box.name = "text";
    box.wrap = "off";
    this.#numbers.ariaHidden = "true";

    box.onpaste = ({ clipboardData }) => {
      if (this.#isExample) box.select();
      else this.#keepLinesApart(clipboardData?.getData("text") ?? "");
    };
    box.ondrop = () => {
      if (this.#isExample) box.value = "";
    };
    box.onbeforeinput = ({ inputType }) => {
      if (this.#isExample) box.select();
      const isAll = box.selectionEnd - box.selectionStart === box.value.length;
      if (isAll) edit = "replaced";
      else edit = inputType.startsWith("insertFrom") ? "added" : "typed";
    };
    box.oninput = () => onEdit(box.value, edit);
    box.onscroll = () => this.#number();
    new ResizeObserver(() => this.#number()).observe(box);
  }

  show(text: string, isExample: boolean): void {
    this.#isExample = isExample;
    this.root.classList.toggle("of-example", isExample);
    // Setting even the same text would empty the browser's own undo.
    if (this.box.value !== text) this.box.value = text;
    this.#lineCount = this.box.value.split("\n").length;
    this.mark([]);
  }

  mark(lines: number[]): void {
    this.#marked = new Set(lines);
    this.#number();
  }

  select(first: number, last = first): void {
    const lines = this.box.value.split("\n");
    const end = (count: number) => lines.slice(0, count).join("\n").length;
    this.box.setSelectionRange(first > 1 ? end(first - 1) + 1 : 0, end(last));
    this.box.focus({ preventScroll: true });
    this.box.scrollTo(0, (first - 3) * this.#lineHeight());
    this.root.scrollIntoView({ block: "nearest" });
  }

  /** Selects the lines in which the text differs from `old`. */
  selectChange(old: string): void {
    const [before, after] = [old.split("\n"), this.box.value.split("\n")];
    const first = after.findIndex((line, index) => line !== before[index]);
    const grown = after.length - before.length;
    const last = after.findLastIndex((line, index) => line !== before[index - grown]);
    this.select(first + 1, Math.max(first, last) + 1);
  }

  /** A terminal's last line is often copied with no line end, and the next paste would join it. */
  #keepLinesApart(pasted: string): void {
    if (!WHOLE_LINES.test(pasted)) return;
    const { value, selectionStart: at, selectionEnd } = this.box;
    if (at !== selectionEnd) return;
    const before = value.slice(0, at).split("\n").pop()?.trim();
    const after = value.slice(at).split("\n", 1)[0]?.trim();
    const joinsLast = before && !after && !pasted.startsWith("\n");
    const joinsNext = after && !before && !pasted.endsWith("\n");
    // Unlike setRangeText, this keeps the browser's own undo.
    if (joinsLast || joinsNext) document.execCommand("insertText", false, "\n");
    if (joinsNext) this.box.setSelectionRange(at, at);
  }

  /** Only the lines in view get a number, since there may be a million. */
  #number(): void {
    const height = this.#lineHeight();
    if (!height) return;
    const { scrollTop, clientHeight } = this.box;
    const above = Math.floor(scrollTop / height);
    const length = Math.min(Math.ceil(clientHeight / height) + 1, this.#lineCount - above);
    const numbers = Array.from({ length }, (_, index) => above + index + 1).map((line) =>
      element("div", this.#marked.has(line) ? "marked" : "", String(line)),
    );
    const column = element("div", "", ...numbers);
    column.style.translate = `0 ${above * height - scrollTop}px`;
    this.#numbers.style.width = `${String(this.#lineCount).length + 1.5}ch`;
    this.#numbers.replaceChildren(column);
  }

  #lineHeight(): number {
    return Number.parseFloat(getComputedStyle(this.box).lineHeight);
  }
}
