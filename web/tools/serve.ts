// Serves the built page until it is interrupted.

import { serve } from "./server.ts";

const { url } = await serve(Number(process.env.PORT ?? 8000));
console.log(`The page is at ${url}`);
