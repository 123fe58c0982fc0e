// Many changed payloads of every field type. One that is read must be a value that a game could have assigned.

import assert from "node:assert/strict";
import { Random } from "wildwire";
import { BitReader } from "../../../src/core/bit-stream.ts";
import { MalformedError } from "../../../src/core/errors.ts";
import { encodePayload, readPayload } from "../../../src/protocol/messages.ts";
import { mutate } from "../mutate.ts";
import { spell } from "../visitor.ts";
import { anyValues, Dress, Roar, zoo } from "../zoo.ts";

export const shortSeeds = 2;
export const reaches = ["read", "refused"];

const PAYLOADS_PER_SEED = 2000;
const ANY_ID = { idOf: ({ id }) => id, find: (id) => ({ id, alive: true }) };
const reader = new BitReader();

export function run(seed, count) {
  const random = new Random(seed);
  const [types, type] =
    seed % 2 ? [zoo.commands, zoo.typeOf(Dress, "command")] : [zoo.events, zoo.typeOf(Roar, "event")];
  const named = (id) => (seed % 2 ? { pets: [{ id }] } : { source: { id } });
  const honest = Array.from({ length: 20 }, (_, i) =>
    encodePayload(0, type, { ...anyValues(random), ...named(2 ** 22 + i) }, ANY_ID).slice(),
  );
  for (let i = 0; i < PAYLOADS_PER_SEED; i++) {
    const bytes = mutate(random.pick(honest), random, honest);
    try {
      reader.load(bytes).readSmall();
      const payload = type.payload.expose(readPayload(reader, types, type.index).stored, ANY_ID);
      spell(payload);
      const { length } = encodePayload(0, type, payload, ANY_ID);
      assert.ok(length <= Math.ceil(type.maxBits / 8) + 1);
      count("read");
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      count("refused");
    }
  }
}
