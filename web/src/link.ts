// Links, such as #ask?goal=10&run=5s. All is after the #, which a browser sends to no server.

import type { Fields, Job } from "./protocol.ts";

const TEXT = "text";
const PACKING = "deflate-raw";

export interface Link {
  job: string;
  /** Absent from a link that only names a job. */
  fields?: Fields;
  packedText?: string | undefined;
}

export function read(hash: string): Link {
  const [job = "", ...query] = hash.slice(1).split("?");
  if (query.length === 0) return { job };
  const params = new URLSearchParams(query.join("?"));
  const fields = [...params].filter(([name]) => name !== TEXT);
  return { job, fields, packedText: params.get(TEXT) ?? undefined };
}

export function write(job: Job, fields: Fields, packedText?: string): string {
  const params = new URLSearchParams(fields);
  if (packedText !== undefined) params.set(TEXT, packedText);
  return `#${job}?${params}`;
}

/** Compresses a paste, so that its link is short enough for a chat message. */
export async function pack(text: string): Promise<string> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream(PACKING));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Rejects if the link was cut short. */
export async function unpack(packed: string): Promise<string> {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream(PACKING));
  return new Response(text).text();
}
