// What the page opens on. The keys are the data-example attributes in index.html.

import describe from "../../data/pastes/describe.txt";
import pods from "../../data/pastes/get-pods.txt";
import migrate from "../../data/samples/release/migrate.yaml";
import orders from "../../data/samples/release/orders.yaml";
import search from "../../data/samples/release/search.yaml";

const row = `\
NAME        READY  STATUS            RESTARTS     AGE
orders-7d9  0/1    CrashLoopBackOff  9 (86s ago)  24m
`;

export const EXAMPLES: Record<string, string> = {
  row,
  pods,
  describe,
  release: [orders, migrate, search].join("---\n"),
};
