import { expect, test } from "vitest";
import { plantEach } from "wildwire/foliage";
import { defineGrove, grove } from "./grove.ts";

const flat = () => {
  const placement = plantEach([{ kind: "pine", position: { x: 10, y: 12 } }]);
  return grove({ bare: true, defined: defineGrove({ placement }) });
};
const HERE = { x: 10, y: 10 };
const DOWN = { x: 0, y: 1 };

test("a 2D game plants, casts, overlaps and looks with its own points", () => {
  const { forest, join } = flat();
  const [pine] = forest.near(HERE, 3);
  expect(pine.position).toEqual({ x: 10, y: 0, z: 12 });
  expect(forest.castRay(HERE, DOWN, 5)?.metres).toBeCloseTo(1.6);
  expect(forest.castRay(HERE, { x: 1, y: 0 }, 5)).toBeUndefined();
  expect(forest.overlap({ from: HERE, to: HERE, radius: 2 }).map(({ instance }) => instance.id)).toEqual([pine.id]);
  expect(join().view.look(HERE, DOWN)).toMatchObject({ instance: { id: pine.id }, isUsable: true });
});

test("nothing stands between two things in one place", () => {
  expect(flat().forest.castRay(HERE, { x: 0, y: 0 }, 0)).toBeUndefined();
});
