// A question as an address, such as #ask?kind=job&run=5s. A browser sends none of it to a server.

import { JOBS, SECOND, type Values } from "./fields.ts";
import { pack, unpack } from "./packing.ts";
import {
  exampleOf,
  fieldNamed,
  newTextId,
  ofExample,
  type Question,
  shownValues,
} from "./question.ts";

const EXAMPLE = "example";
/** The text itself, packed. */
const TEXT = "text";
/** That there is a text, which the address does not hold. */
const TEXT_ID = "needs-paste";

export interface Opened {
  question: Question;
  /** What the address holds that could not be used. */
  notices: string[];
}

export function address(question: Question): string {
  return write(question, question.textId ? { [TEXT_ID]: question.textId } : {});
}

export async function addressWithText(question: Question): Promise<string> {
  return write(question, { [TEXT]: await pack(question.text) });
}

function write(question: Question, text: Values): string {
  const example = exampleOf(question);
  const isWritten = ([name, value]: [string, string]) => {
    if (example) return name in question.values && value !== (example.values?.[name] ?? "");
    // A later release may have other initial values.
    return value !== "" || fieldNamed(question.job, name)?.initial;
  };
  const params = new URLSearchParams([
    ...(example ? [[EXAMPLE, example.name]] : []),
    ...Object.entries(shownValues(question)).filter(isWritten),
    ...Object.entries(text),
  ]);
  return `#${question.job}?${params}`;
}

/** `kept` gives the text with an id, if this tab has it. */
export async function read(hash: string, kept: (id: string) => string): Promise<Opened> {
  const [name, ...query] = hash.slice(1).split("?");
  const job = JOBS.find((job) => job === name);
  if (!job || query.length === 0) return { question: ofExample(job ?? "paste"), notices: [] };

  const params = Object.fromEntries(new URLSearchParams(query.join("?")));
  const { [EXAMPLE]: example, [TEXT]: packed, [TEXT_ID]: textId, ...values } = params;
  const question: Question = { job, values, text: textId ? kept(textId) : "", textId };
  const notices: string[] = [];
  if (packed !== undefined) {
    question.textId = newTextId();
    try {
      question.text = await unpack(packed);
    } catch {
      notices.push(
        "The text in this link is damaged or too large. Perhaps the link was cut short.",
      );
    }
  }
  if (!question.textId) question.example = exampleOf({ ...question, example })?.name;
  notices.push(...upgrade(question));

  const shown = shownValues(question);
  const unused = Object.keys(values).filter((name) => shown[name] !== values[name]);
  if (example !== question.example) unused.push(EXAMPLE);
  if (unused.length > 0) {
    notices.push(`The page cannot use this link's ${unused.join(", ")}, and answers without it.`);
  }
  return { question, notices };
}

/** Makes the choices that a link of version 1 has no words for. */
function upgrade(question: Question): string[] {
  const { values } = question;
  const names = Object.keys(values);
  for (const name of names.filter((name) => name.endsWith("reduced-decay"))) {
    values[name] ||= "true";
  }
  if (names.some((name) => name.startsWith(SECOND))) values.compare ??= "true";

  if (question.job === "ask" && values.goal !== undefined && values.when === undefined) {
    const word = values.goal.trim().toLowerCase().replace("-", "");
    const isMoment = fieldNamed("ask", "when")?.options?.some(([value]) => value === word);
    values.when = isMoment ? word : "restarts";
    if (isMoment) delete values.goal;
  }
  if (question.job === "ask" && values.fault === undefined) {
    const [usual, other] = [{}, { fault: "other" }].map((fault) =>
      shownValues({ ...question, values: { ...values, ...fault } }),
    );
    if (names.some((name) => usual?.[name] === undefined && other?.[name] !== undefined)) {
      values.fault = "other";
    }
  }

  if (values.now?.trim().toLowerCase() !== "now") return [];
  delete values.now;
  return ['This link says that its text was printed "now", but not when that was. It is left out.'];
}
