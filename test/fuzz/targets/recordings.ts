// Recordings that are damaged, and recordings whose entries are forged under a valid checksum.

import { Random } from "wildwire";
import { createRecorder, openPlayback, type Playback, RecordingError } from "wildwire/recording";
import { simulate } from "wildwire/testing";
import { FileReader, FileWriter } from "../../../src/recording/file.ts";
import { below, mutate } from "../mutate.ts";
import { listen } from "../visitor.ts";
import { openZoo, zoo } from "../zoo.ts";

export const shortSeeds = 2;
export const reaches = ["refused: damaged", "closed: malformed", "played to the end", "records", "entries"];

const FILES_PER_SEED = 20;

function record(seed) {
  const net = simulate(openZoo(seed), { seed, reconnect: true, roundTripMs: 50 });
  const recorder = createRecorder();
  const client = net.join({ recorder });
  net.run(1.2);
  net.restart(openZoo(seed + 1));
  net.run(1);
  client.close();
  return recorder.save();
}

function entriesOf(file) {
  const reader = new FileReader(zoo, file);
  const entries = [];
  for (let entry = reader.sessions[0]; entry !== undefined; entry = reader.after(entry)) entries.push(entry);
  return entries;
}

function forge(honest, random) {
  const entries = [...honest];
  do {
    const at = below(random, entries.length);
    const entry = entries[at];
    const other = random.pick(honest);
    const mutated = [{ ...entry, bytes: mutate(entry.bytes, random, [other.bytes]) }];
    const late = { ...entry, atMs: entry.atMs + 2 ** below(random, 32) };
    const others = [
      [],
      [entry, entry],
      [{ ...other, atMs: entry.atMs }, entry],
      [{ ...entry, kind: other.kind }],
      [late],
    ];
    entries.splice(at, 1, ...(random.chance(0.7) ? mutated : random.pick(others)));
  } while (random.chance(0.3));
  const writer = new FileWriter(zoo);
  for (const { kind, atMs, bytes } of entries) writer.add(kind, atMs, bytes);
  return writer.copy();
}

/** Gives changed bytes the length and the checksum that go with them. */
function seal(file) {
  if (file.length < 16) return file;
  const header = new DataView(file.buffer);
  header.setUint32(8, file.length, true);
  const hash = file.subarray(16).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5 | 0);
  header.setInt32(12, hash, true);
  return file;
}

function playAll(playback, random, count) {
  const { client } = playback;
  const errors = [];
  client.onError((error) => errors.push(error));
  listen(client, (what) => count(what));
  for (let frame = 0; frame < 12; frame++) {
    playback.step(0.1);
    client.frame();
  }
  playback.seek(random.between(0, playback.durationSeconds));
  client.frame();
  playback.seek(Infinity);
  if (errors.length > 0) throw errors[0];
  count(client.closeReason ? `closed: ${client.closeReason.code}` : "played to the end");
}

export function run(seed, count) {
  const random = new Random(seed);
  const file = record(seed);
  const entries = entriesOf(file);
  for (let i = 0; i < FILES_PER_SEED; i++) {
    const changed = random.chance(0.7)
      ? forge(entries, random)
      : random.pick([seal, seal, (bytes) => bytes])(mutate(file, random));
    count("files");
    let playback: Playback;
    try {
      playback = openPlayback(zoo, changed, { paused: true });
    } catch (error) {
      if (!(error instanceof RecordingError)) throw error;
      count(`refused: ${error.code}`);
      continue;
    }
    playAll(playback, random, count);
  }
}
