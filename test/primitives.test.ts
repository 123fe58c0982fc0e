import fc from "fast-check";
import { expect, test } from "vitest";
import { IntList } from "../src/core/arrays.ts";
import { BitReader, BitWriter } from "../src/core/bit-stream.ts";
import { Grid } from "../src/core/grid.ts";
import { SharedBits } from "../src/server/sending/shared-bits.ts";

const uint32 = fc.oneof(fc.nat(300), fc.nat(2 ** 32 - 1));
const item = (values, write, read) => values.map((value) => ({ value, write: (to) => write(to, value), read }));
const items = fc.array(
  fc.oneof(
    fc.nat(32).chain((count) =>
      item(
        fc.nat(2 ** count - 1),
        (to, n) => to.write(n, count),
        (from) => from.read(count) >>> 0,
      ),
    ),
    item(
      uint32,
      (to, n) => to.writeSmall(n),
      (from) => from.readSmall() >>> 0,
    ),
    item(
      uint32,
      (to, n) => to.writeSized(n),
      (from) => from.readSized() >>> 0,
    ),
    item(
      fc.double({ noNaN: true }),
      (to, n) => to.writeFloat64(n),
      (from) => from.readFloat64(),
    ),
    item(
      fc.string({ unit: "binary" }),
      (to, text) => to.writeText(text),
      (from) => from.readText(999),
    ),
    item(
      fc.uint8Array({ maxLength: 400, size: "max" }),
      (to, bytes) => to.writeBytes(bytes),
      (from) => from.readBytes(),
    ),
  ),
  { minLength: 1, maxLength: 30 },
);

test("a bit stream reads back what was written, whatever was rewound, and throws when cut short", () => {
  const property = fc.property(items, items, (kept, discarded) => {
    const writer = new BitWriter();
    for (const [i, { write }] of kept.entries()) {
      const { length } = writer;
      discarded[i]?.write(writer);
      writer.rewind(length);
      write(writer);
    }
    const readAll = (bytes) => {
      const reader = new BitReader().load(bytes);
      const values = kept.map(({ read }) => read(reader));
      reader.expectEnd();
      return values;
    };
    expect(readAll(writer.view())).toEqual(kept.map(({ value }) => value));
    if (writer.length > 0) expect(() => readAll(writer.view().slice(0, -1))).toThrow(/too early|a length/);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("bits can be copied from any position to any other", () => {
  const flags = fc.array(fc.boolean(), { maxLength: 1500, size: "max" });
  const written = (...lists) => {
    const writer = new SharedBits();
    for (const flag of lists.flat()) writer.writeFlag(flag);
    return writer;
  };
  const property = fc.property(flags, flags, flags, flags, (before, wanted, after, prefix) => {
    const source = written(before, wanted, after);
    for (const [start, copied] of [
      [before.length, wanted],
      [0, before],
      [before.length, [...wanted, ...after]],
    ]) {
      const target = written(prefix);
      source.copyTo(target, start, copied.length);
      target.writeFlag(false);
      expect(target.view()).toEqual(written(prefix, copied, [false]).view());
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a grid finds exactly the items in a ball, after any moves and removals, even beyond its outermost cells", () => {
  const along = fc.oneof(fc.integer({ min: -60, max: 60 }), fc.integer({ min: -1e6, max: 1e6 }));
  const point = fc.tuple(along, fc.nat(9), along);
  const edits = fc.array(fc.tuple(fc.nat(60), fc.option(point)), { maxLength: 200, size: "max" });
  const property = fc.property(edits, point, along.map(Math.abs), (script, centre, radius) => {
    const grid = new Grid(8);
    const places = new Map();
    for (const [item, place] of script) {
      if (place !== null) grid[places.has(item) ? "move" : "add"](item, ...place, 1);
      else if (places.has(item)) grid.remove(item);
      if (place === null) places.delete(item);
      else places.set(item, place);
    }
    const found = new IntList();
    grid.collect(...centre, radius, found);
    const isInside = (item) => places.get(item).reduce((sum, n, i) => sum + (n - centre[i]) ** 2, 0) <= radius ** 2;
    expect([...found.items.subarray(0, found.length)].sort()).toEqual([...places.keys()].filter(isInside).sort());
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
