// The coding of smooth fields, held to docs/protocol.md.

import fc from "fast-check";
import { expect, test } from "vitest";
import { BitReader, BitWriter } from "../src/core/bit-stream.ts";
import { baselines, reachOf, readMotion, writeMotion } from "../src/protocol/motion.ts";

const ANGLE_WRAP = 24;
const ages = fc.tuple(fc.integer({ min: 1, max: 15 }), fc.integer({ min: 1, max: 16 })).map(([a, b]) => [a, a + b]);
const anySize = fc.tuple(fc.integer(), fc.nat(32)).map(([value, shift]) => (shift === 32 ? 0 : value >> shift));

/** Returns how many bits the record took, and the codes that a reader gets from it. */
function roundTrip(part, [now, newer, older], [newerAge, olderAge]) {
  const { length } = now;
  const reach = reachOf(baselines(newerAge, olderAge));
  const codes = Int32Array.of(...now, ...newer, ...older);
  const writer = new BitWriter();
  writeMotion(writer, part, codes, 0, length, 2 * length, reach);
  readMotion(new BitReader().load(writer.view()), part, codes.fill(0, 0, length), 0, length, 2 * length, reach);
  return { bits: writer.length, codes: [...codes.subarray(0, length)] };
}

test("a position on the documented line takes a bit for each axis, and one more", () => {
  const part = { fieldEnds: Int32Array.of(3), wraps: new Int32Array(3) };
  const steps = fc.tuple(fc.integer({ min: 1, max: 1e5 }), fc.integer({ min: -1e5, max: 1e5 }), fc.nat(3));
  fc.assert(
    fc.property(steps, ages, (step, [newer, older]) => {
      const reach = Math.floor((256 * newer) / (older - newer));
      const now = step.map((each) => each + Math.floor((each * reach + 128) / 256));
      expect(roundTrip(part, [now, step, [0, 0, 0]], [newer, older])).toEqual({ bits: 4, codes: now });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("any codes arrive, whatever the fields, the steps and the misses", () => {
  const field = fc.oneof(
    fc.constant([ANGLE_WRAP]),
    fc.integer({ min: 1, max: 4 }).map((axes) => new Array(axes).fill(0)),
  );
  const axes = fc.array(fc.tuple(anySize, anySize, anySize), { minLength: 24, maxLength: 24 });
  fc.assert(
    fc.property(
      fc.array(field, { minLength: 1, maxLength: 6 }),
      axes,
      ages,
      fc.nat(31),
      (fields, drawn, pair, calm) => {
        const wraps = fields.flat();
        const fieldEnds = fields.map((_, i) => fields.slice(0, i + 1).flat().length);
        const codesAfter = (count) =>
          wraps.map((wrap, i) => (drawn[i].slice(0, count).reduce((sum, by) => sum + (by >> calm), 0) << wrap) >> wrap);
        const part = { fieldEnds: Int32Array.from(fieldEnds), wraps: Int32Array.from(wraps) };
        expect(roundTrip(part, [3, 2, 1].map(codesAfter), pair).codes).toEqual(codesAfter(3));
      },
    ),
    { seed: 1, numRuns: 3000 },
  );
});
