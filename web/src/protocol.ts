// What the page and the WebAssembly say to each other. The Rust side is crates/web.

export type Job = "paste" | "ask" | "rollout" | "check";

export interface Request {
  job: Job;
  /** The name and text of each field that is in use. */
  fields: [name: string, text: string][];
  text: string;
  chartWidth: number;
  /** Asks for the text with this fix made, in place of an answer. */
  fix: Fix | null;
}

export type Fix = "all" | { one: number };

/** A sentence in pieces, of which some are commands. */
export type Phrases = { text: string; code: boolean }[];

export type Block =
  | { block: "heading" | "listing"; text: string }
  | { block: "sentences"; lines: Phrases[] }
  | { block: "list"; lead: string; items: Phrases[] }
  | { block: "code"; lead: string; text: string }
  | { block: "table"; rows: string[][] }
  | { block: "section"; heading: string; blocks: Block[] };

/** What the fields that are left blank stand for. */
export interface Blanks {
  part: "blanks";
  values: Record<string, string>;
  /** The fields whose values the manifest gave. */
  stated: string[];
}

export interface Answer {
  part: "answer";
  columns: { label: string | null; blocks: Block[]; assumed: string | null }[];
  remarks: { kind: string; text: string }[];
  command: string;
}

export interface Chart {
  part: "chart";
  description: string;
  svg: string;
  limit: string | null;
}

export interface Details {
  part: "details";
  blocks: Block[];
  csv: string;
  command: string | null;
  limit: string | null;
}

export interface Findings {
  part: "findings";
  lines: number[];
  /** The workload that each fix changes. */
  fixes: string[];
}

export interface Fixed {
  part: "fixed";
  text: string;
}

export interface Problem {
  part: "problem";
  field: string | null;
  message: string;
  /** The job that can read the text, when this one cannot. */
  job: Job | null;
}

export type Part = Blanks | Answer | Chart | Details | Findings | Fixed | Problem;

export interface ToWorker {
  module: WebAssembly.Module;
  request: Request;
}

/** A part as JSON, or the end of the reply, with the cause if the WebAssembly crashed. */
export type FromWorker = string | { crash: string | null };
