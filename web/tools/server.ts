// Serves web/dist on loopback.

import { context } from "esbuild";

export interface Server {
  url: string;
  close(): Promise<void>;
}

/** Port 0 is any free one. */
export async function serve(port: number): Promise<Server> {
  const server = await context({});
  const bound = await server.serve({ servedir: "dist", host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${bound.port}/`, close: () => server.dispose() };
}
