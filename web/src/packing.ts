// A paste as letters for a link, compressed so that the link fits in a chat message.

const FORMAT = "deflate-raw";
/** A short link could otherwise unpack to gigabytes. */
const MOST_BYTES = 32_000_000;

export async function pack(text: string): Promise<string> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream(FORMAT));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Rejects if the link was cut short, or holds too much. */
export async function unpack(packed: string): Promise<string> {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream(FORMAT));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new RangeError("the text is too large");
      output.enqueue(chunk);
    },
  });
  return new Response(text.pipeThrough(limit)).text();
}
