// What the page and the WebAssembly say to each other. The Rust side is crates/web.

export type Job = "paste" | "ask" | "check";

/** The name and text of each field that is not blank. */
export type Fields = [name: string, text: string][];

export interface Request {
  job: Job;
  fields: Fields;
  text: string;
  clock: number;
  chartWidth: number;
}

export interface Span {
  style: "plain" | "strong" | "code";
  text: string;
}

export type Block =
  | { block: "heading" | "paragraph"; content: Span[] }
  | { block: "list"; content: Span[][] }
  | { block: "code"; content: string }
  | { block: "table"; content: string[][] };

export interface Answer {
  part: "answer";
  columns: { label: string | null; blocks: Block[] }[];
  remarks: { kind: string; text: string }[];
  command: string;
}

export interface Chart {
  part: "chart";
  description: string;
  svg: string;
}

export interface Details {
  part: "details";
  blocks: Block[];
  csv: string;
  command: string | null;
}

export interface Problem {
  part: "problem";
  field: string | null;
  message: string;
}

export type Part = Answer | Chart | Details | Problem;

export interface ToWorker {
  module: WebAssembly.Module;
  request: Request;
}

/** A part as JSON, or the end of the reply, with the cause if the WebAssembly crashed. */
export type FromWorker = string | { crash: string | null };
