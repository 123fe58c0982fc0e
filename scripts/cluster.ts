// Runs Frontier on four zone processes, with a NATS and a PostgreSQL of its own that last as long as it does.

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { zones } from "../examples/frontier/land/zones.ts";
import { findNats, startNats } from "./services/nats.ts";
import { findPostgres, startPostgres } from "./services/postgres.ts";

const RESTART_MS = 1000;

const missing = [findNats, findPostgres].flatMap((find) => {
  try {
    find();
    return [];
  } catch (error) {
    return [(error as Error).message];
  }
});
if (missing.length > 0) {
  console.error(missing.join("\n"));
  process.exit(1);
}

const [nats, postgres] = await Promise.all([startNats(), startPostgres()]);
const services = { NATS_URL: nats.url, POSTGRES_URL: await postgres.newDatabase() };
const children = new Set<ChildProcess>();
let isStopping = false;

/** One that ends is replaced, so that killing a process shows a takeover. */
function start(settings: NodeJS.ProcessEnv): Promise<void> {
  const env = { ...process.env, ...services, ...settings };
  const child = fork(new URL("../examples/frontier/zone.ts", import.meta.url), { env });
  children.add(child);
  return new Promise((resolve) => {
    let hasStarted = false;
    child.on("message", () => {
      hasStarted = true;
      resolve();
    });
    child.on("exit", () => {
      children.delete(child);
      if (!hasStarted) void stop(1);
      else setTimeout(() => isStopping || start(settings), RESTART_MS);
    });
  });
}

async function stop(status: number): Promise<void> {
  if (isStopping) return;
  isStopping = true;
  // The database goes too, so there is nothing to save.
  await Promise.all([...children].map((child) => child.kill("SIGKILL") && once(child, "exit")));
  await Promise.all([nats.stop(), postgres.remove()]);
  process.exit(status);
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop(0));
await Promise.all(zones.names.map(() => start({ PORT: "0" })));
await start({ ENTRANCE: "1", PORT: process.env.PORT || "2567" });
