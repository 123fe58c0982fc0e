import type { Vec3 } from "../core/vectors.ts";
import { Priority } from "../schema/replication-options.ts";
import type { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import { patronOf } from "./relevancy.ts";
import type { Viewer } from "./viewer.ts";

const CLOSE_METRES = 5;
const NEAR_METRES = 20;
const MIDDLE_METRES = 31.62;
const FAR_METRES = 80;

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

/** The view factor of a place, given relative to the viewer. */
export function factorAt(x: number, y: number, z: number, direction: Readonly<Vec3>): number {
  const squared = x * x + y * y + z * z;
  const ahead = x * direction.x + y * direction.y + z * direction.z;
  if (ahead < 0) return squared > NEAR_METRES ** 2 ? 0.2 : squared > CLOSE_METRES ** 2 ? 0.4 : 1;
  // The cosine of 45°, squared, is a half.
  if (squared < FAR_METRES ** 2 && 2 * ahead * ahead > squared) return 2;
  return squared > MIDDLE_METRES ** 2 ? 0.4 : 1;
}
