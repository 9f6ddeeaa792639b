// The one state of a job. The form shows it, the address names it, and the reply answers it.

import { EXAMPLES, type Example } from "./examples.ts";
import { type Field, fieldsOf, SECOND, type Values } from "./fields.ts";
import type { Job } from "./protocol.ts";

export interface Question {
  job: Job;
  /** What the user gave. A field that a choice hides keeps its value here, unused. */
  values: Values;
  text: string;
  /** Stands for the text in an address. With no text, the question lacks it. */
  textId?: string | undefined;
  pastedAt?: string | undefined;
  /** The example that supplies whatever the user did not give. */
  example?: string | undefined;
}

/** How a text came to be: by small changes, by pasting more, or in place of all of the last. */
export type Edit = "typed" | "added" | "replaced";

export function ofExample(job: Job, example = EXAMPLES[job][0].name): Question {
  return { job, values: {}, text: "", example };
}

export function exampleOf({ job, example }: Question): Example | undefined {
  return EXAMPLES[job].find(({ name }) => name === example);
}

export function textOf(question: Question): string {
  return exampleOf(question)?.text ?? question.text;
}

export function lacksText({ text, textId }: Question): boolean {
  return textId !== undefined && !text;
}

/** Whether anything of the user's would be lost with it. */
export function hasInput({ values, text }: Question): boolean {
  return text !== "" || Object.values(values).some((value) => value !== "");
}

/** The value of each control that is on show, blank or not. */
export function shownValues(question: Question): Values {
  const given = { ...exampleOf(question)?.values, ...question.values };
  const shown: Values = {};
  const seen = () => (question.textId ? { ...shown, text: "" } : shown);
  for (const field of fieldsOf(question.job)) {
    if (field.shownIf && !field.shownIf(seen())) continue;
    const show = (name: string, initial = "") => {
      const value = given[name];
      shown[name] = value !== undefined && isOffered(field, value, shown) ? value : initial;
    };
    show(field.name, field.initial?.(shown));
    if (field.isPaired && shown.compare) show(SECOND + field.name);
  }
  return shown;
}

function isOffered({ options }: Field, value: string, shown: Values): boolean {
  return options?.some(([own, , shownIf]) => own === value && (shownIf?.(shown) ?? true)) ?? true;
}

/** The values that say something, which are all that the answer rests on. */
export function usedValues(question: Question): [name: string, text: string][] {
  return Object.entries(shownValues(question)).filter(([name, value]) => {
    const word = value.trim().toLowerCase();
    return word !== "" && word !== blankWord(question.job, name);
  });
}

export function fieldNamed(job: Job, name: string): Field | undefined {
  return fieldsOf(job).find((field) => [field.name, SECOND + field.name].includes(name));
}

export function blankWord(job: Job, name: string): string {
  return name.startsWith(SECOND) ? "same" : (fieldNamed(job, name)?.blank ?? "");
}

export function withValue(question: Question, name: string, value: string): Question {
  // An example is its text, or else its pod. It stays while the user only asks more of that.
  const staysExample = exampleOf(question)?.text || fieldNamed(question.job, name)?.isOfQuestion;
  const base = withoutInitialValues(staysExample ? question : withoutExample(question));
  if (name === "now" && value.trim().toLowerCase() === "now") {
    const pastedAt = base.pastedAt ?? clock();
    return { ...base, pastedAt, values: { ...base.values, now: pastedAt } };
  }
  return { ...base, values: { ...base.values, [name]: value } };
}

export function withText(question: Question, text: string, edit: Edit): Question {
  const base = withoutInitialValues(withoutExample(question));
  const pastedAt = edit === "typed" ? base.pastedAt : clock();
  const values = { ...base.values };
  // When a text was printed says nothing of the next one.
  if (pastedAt && base.pastedAt && values.now === base.pastedAt) values.now = pastedAt;
  else if (base.text && (edit === "replaced" || !text)) delete values.now;
  return { ...base, values, text, textId: text.trim() ? newTextId() : undefined, pastedAt };
}

/** The question with the first other choice that puts this field on show. */
export function showing(question: Question, name: string): Question {
  const others = fieldsOf(question.job).flatMap((field) =>
    (field.options ?? []).map(([value]) => withValue(question, field.name, value)),
  );
  return others.find((other) => name in shownValues(other)) ?? question;
}

/** The same question, with the example's values and text as the user's own. */
export function adopted(question: Question): Question {
  const example = exampleOf(question);
  if (!example) return question;
  const values = { ...example.values, ...question.values };
  const text = example.text ?? "";
  return { job: question.job, values, text, textId: text ? newTextId() : undefined };
}

/** Only the choices stay, which keep the fields where the user sees them. */
function withoutExample(question: Question): Question {
  const choices = Object.entries(exampleOf(question)?.values ?? {}).filter(
    ([name]) => fieldNamed(question.job, name)?.control,
  );
  const values = { ...Object.fromEntries(choices), ...question.values };
  return { ...question, values, example: undefined };
}

/** Lets a value that was only the usual one follow the choices that it depends on. */
function withoutInitialValues(question: Question): Question {
  const shown = shownValues(question);
  const isOwn = ([name, value]: [string, string]) =>
    value !== fieldNamed(question.job, name)?.initial?.(shown);
  return { ...question, values: Object.fromEntries(Object.entries(question.values).filter(isOwn)) };
}

/** Random, since even a hash would tell something of the text. */
export function newTextId(): string {
  return Math.random().toString(36).slice(2, 10);
}

function clock(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}
