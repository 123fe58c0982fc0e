// SQLite files with changed bytes. Each gives back all that was saved, or is refused and left as it was.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer, Random } from "wildwire";
import { openSave, SaveError } from "wildwire/saves";
import { Calendar, Curio, Door, Notes, quiet, valuesOf, village } from "../../saves/village.ts";
import { mutate } from "../mutate.ts";

export const shortSeeds = 10;
export const reaches = ["refused: corrupt", "opened whole"];

const honest = readFileSync(new URL("../../fixtures/saves/format-1.db", import.meta.url));
/** Most of the file is empty space. */
const inUse = [...honest.keys()].filter((at) => honest[at] !== 0);
let expected: unknown;

function damage(random) {
  if (random.chance(0.15)) return mutate(honest, random);
  const bytes = Uint8Array.from(honest);
  const at = Math.min(random.pick(inUse), bytes.length - 16);
  bytes.set(mutate(bytes.subarray(at, at + 8), random).subarray(0, 16), at);
  return bytes;
}

async function contentsOf(server, save) {
  return {
    entities: [Curio, Door].map((type) => server.query(type).map(valuesOf)),
    day: server.state(Calendar).day,
    notes: [...server.mirroredSet(Notes, 7)],
    ann: (await save.readPlayer("ann"))?.entities,
  };
}

async function open(bytes, use) {
  const folder = mkdtempSync(join(tmpdir(), "wildwire-fuzz-"));
  const [path, server] = [join(folder, "world.db"), createServer(village, { logger: quiet })];
  writeFileSync(path, bytes);
  try {
    const save = await openSave(server, path, { closeSeconds: 0 }).catch((error) => error);
    return await use(server, save, path);
  } finally {
    server.close();
    await server.finished;
    rmSync(folder, { recursive: true });
  }
}

export async function run(seed, count) {
  expected ??= await open(honest, contentsOf);
  const bytes = damage(new Random(seed));
  await open(bytes, async (server, save, path) => {
    if (save instanceof Error) {
      if (!(save instanceof SaveError && (save.code !== "unavailable" || save.message.includes("readonly"))))
        throw save;
      assert.ok(save.message.includes(path) && readFileSync(path).equals(bytes));
      return count(`refused: ${save.code}`);
    }
    assert.deepEqual(await contentsOf(server, save), expected);
    await save.flush();
    count("opened whole");
  });
}
