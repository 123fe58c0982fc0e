import type { Vec3 } from "../../core/vectors.ts";
import { Priority } from "../../schema/replication-options.ts";
import type { Handle } from "../../store/handle.ts";
import type { Page } from "../../store/page.ts";
import { patronOf } from "../visibility/relevancy.ts";
import type { Viewer } from "./viewer.ts";

const CLOSE_METRES = 5;
const NEAR_METRES = 20;
const MIDDLE_METRES = 31.62;
const FAR_METRES = 80;
/** In sight, close by, aside, and far behind. */
const FACTORS = Float64Array.of(2, 1, 0.4, 0.2);

/** The owner whose priority a row takes, if it uses its owner's relevancy. */
export function priorityPatron(page: Page, row: number): Handle | undefined {
  let patron: Handle | undefined;
  for (let next = patronOf(page, row); next !== undefined; next = patronOf(next._page, next._row)) patron = next;
  return patron;
}

export function basePriority(main: Page, row: number): number {
  const chosen = main.overridesOf(row)?.priority ?? main.type.priority;
  if (chosen !== undefined) return chosen;
  if (main.layer === undefined) return Priority.controller;
  return (main.viewed >>> row) & 1 ? Priority.character : Priority.other;
}

/** How much an entity matters to a viewer that looks along `direction`. */
export function viewFactor(viewer: Viewer, direction: Readonly<Vec3>, main: Page, row: number): number {
  const overrides = main.overridesOf(row);
  const { viewpoint, target } = viewer;
  if (main.index * 32 + row === viewer.targetSlot || (target !== undefined && overrides?.instigator === target))
    return 4;
  if (overrides?.hidden || !viewpoint.isPlaced || !viewer.isToldPlace(main, row)) return 1;
  return factorAt(main.x(row) - viewpoint.x, main.y(row) - viewpoint.y, main.z(row) - viewpoint.z, direction);
}

/** The view factor of a place, given relative to the viewer. It has no branch, since in a crowd each would be a guess. */
export function factorAt(x: number, y: number, z: number, direction: Readonly<Vec3>): number {
  const squared = x * x + y * y + z * z;
  const ahead = x * direction.x + y * direction.y + z * direction.z;
  const isBehind = +(ahead < 0);
  // The cosine of 45°, squared, is a half.
  const isInSight = +(squared < FAR_METRES ** 2) & +(2 * ahead * Math.abs(ahead) > squared);
  const isAside = +(squared > MIDDLE_METRES ** 2) | (isBehind & +(squared > CLOSE_METRES ** 2));
  const isFarBehind = isBehind & +(squared > NEAR_METRES ** 2);
  return FACTORS[(1 + isAside + isFarBehind) * (1 - isInSight)];
}
