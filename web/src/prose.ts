// The library's sentences, which are written for a terminal, in the page's terms: a flag becomes
// its field, a place in a file becomes a line of the pasted text, and backticks mark code.

import { element } from "./dom.ts";

export interface Places {
  /** What the page calls the field of a flag, if it has one. */
  labelOf(flag: string): string | undefined;
  /** Goes to the field of a flag, or else to the field for other flags. */
  goToField(flag: string): void;
  goToLine(line: number): void;
}

const CODE = /`(?<code>[^`\n]+)`/;
const FLAG = /(?<![\w-])--(?<flag>[a-z]+(?:-[a-z]+)*)/;
/** The names that crates/web gives the pasted text. */
const FILE =
  /(?<file>pasted\.txt|pod\.yaml|manifests\.yaml)(?:(?::|: line )(?<line>\d+)|(?<colon>: ))?/;
const TERMS = new RegExp([CODE, FLAG, FILE].map(({ source }) => source).join("|"), "g");

/** With no `places`, it only marks code. */
export function prose(text: string, places?: Places): (Node | string)[] {
  const pieces: (Node | string)[] = [];
  let end = 0;
  for (const match of text.matchAll(TERMS)) {
    pieces.push(text.slice(end, match.index), term(match, places));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

function term(match: RegExpExecArray, places?: Places): Node | string {
  const { code, flag, line, colon } = match.groups ?? {};
  if (code) return element("code", "", code);
  const [title] = match;
  if (!places) return title;
  if (flag) {
    const label = places.labelOf(flag);
    const made = pointer(label ? `“${label}”` : title, () => places.goToField(flag), title);
    made.classList.toggle("flag", !label);
    return made;
  }
  if (line) return pointer(`line ${line}`, () => places.goToLine(Number(line)), title);
  return colon ? "" : "the pasted text";
}

/** Words that lead to a place in the form. The `title` is what the command calls that place. */
export function pointer(text: string, go: () => void, title = ""): HTMLElement {
  // A real button would not wrap with the sentence.
  const made = element("span", "pointer", text);
  made.onkeydown = (event) => {
    if (![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    go();
  };
  return Object.assign(made, { role: "button", tabIndex: 0, title, onclick: go });
}
