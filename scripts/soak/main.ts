// npm run soak: see docs/soak.md.

import { parseArgs } from "node:util";
import { soakSeeds } from "./seeded/seeds.ts";
import { soakSockets } from "./sockets/sockets.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { seed: text, seeds: text, sockets: { type: "boolean" }, count: text, minutes: text },
});

function whole(flag: keyof typeof values, usual: number, most: number): number {
  const value = Number(values[flag] ?? usual);
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new RangeError(`--${flag} must be a whole number from 1 to ${most}, not "${values[flag]}"`);
}

const hasPassed = values.sockets
  ? await soakSockets(whole("count", 100, 1000), whole("minutes", 20, 24 * 60))
  : await soakSeeds(whole("seed", 1, 2 ** 30), whole("seeds", values.seed ? 1 : 200, 1e6));
// WebRTC's threads would keep the process alive.
process.exit(hasPassed ? 0 : 1);
