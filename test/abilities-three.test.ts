import { Box3, Scene } from "three";
import { expect, test } from "vitest";
import { drawTraces } from "wildwire/three";
import { at, duel, rules } from "./support/duel.ts";

test.each([
  [{ shape: "ray", rangeMetres: 8 }, -8, 0],
  [{ shape: "sweep", rangeMetres: 8, radiusMetres: 1 }, -8, 1],
  [{ shape: "cone", rangeMetres: 8, angleRadians: 1 }, -8, 0],
  [{ shape: "sphere", radiusMetres: 2, rangeMetres: 6 }, -8, -4],
])("a trace is drawn where it was, with its hit, and then goes (%o)", (trace, farZ, nearZ) => {
  const base = rules();
  const Attack = base.combat.ability({ run: (attack) => attack.target(trace) });
  const { client, abilities, me, spawn, frames } = duel(base, { Attack }, { grants: [Attack] });
  const { group } = drawTraces(client, abilities, new Scene());
  spawn(at(0, -5));
  frames(1);
  me.activate(Attack);
  const { min, max } = new Box3().setFromObject(group, true);
  expect(group.children).toHaveLength(2);
  expect(min.z).toBeCloseTo(farZ, 1);
  expect(max.z).toBeCloseTo(nearZ, 1);
  frames(2.1);
  expect(group.children).toEqual([]);
});
