import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "wildwire";
import { openSave } from "wildwire/saves";
import type { Population } from "../replication/scene.ts";
import { game, Thing } from "../replication/wildwire-world.ts";

/** The path of a save in a folder that goes when the process ends. */
export function scratchPath(): string {
  const folder = mkdtempSync(join(tmpdir(), "wildwire-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  return join(folder, "world.db");
}

/** Throws unless the save holds just what the population does. Returns the seconds that it took to load. */
export async function checkSave(path: string, { count, x, y, z, yaw, health }: Population): Promise<number> {
  const server = createServer(game);
  const startMs = performance.now();
  await openSave(server, path);
  const seconds = (performance.now() - startMs) / 1000;
  const indexes = new Map(Array.from(x, (value, i) => [value, i]));
  const isRight = server.query(Thing).every((thing) => {
    const i = indexes.get(thing.position.x) ?? -1;
    return thing.position.y === y[i] && thing.position.z === z[i] && thing.yaw === yaw[i] && thing.health === health[i];
  });
  if (!isRight || server.count(Thing) !== count) throw new Error("The save does not hold what the server did");
  server.close();
  await server.finished;
  return seconds;
}
