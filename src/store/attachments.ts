import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import type { Vec3 } from "../core/vectors.ts";
import { writeExact } from "./accessors.ts";
import type { Handle } from "./handle.ts";
import type { Overrides } from "./overrides.ts";
import type { Page } from "./page.ts";

/** Turns `vector` in place from an entity's own axes to the world's. An entity without a facing field leaves it alone. */
export function turnWith({ _page, _row, _type }: Handle, vector: Vec3): Vec3 {
  const { facing } = _type;
  if (facing === undefined) return vector;
  const { exact } = _page.parts[facing.part.position];
  const at = _row * facing.part.axes.length + facing.at;
  const isAngle = facing.field.axes.length === 1;
  const qx = isAngle ? 0 : exact[at];
  const qy = isAngle ? Math.sin(exact[at] / 2) : exact[at + 1];
  const qz = isAngle ? 0 : exact[at + 2];
  const qw = isAngle ? Math.cos(exact[at] / 2) : exact[at + 3];
  return turnBy(vector, qx, qy, qz, qw);
}

/** Turns `vector` in place by a quaternion. */
export function turnBy(vector: Vec3, qx: number, qy: number, qz: number, qw: number): Vec3 {
  // v + 2w(q × v) + 2q × (q × v)
  const cx = 2 * (qy * vector.z - qz * vector.y);
  const cy = 2 * (qz * vector.x - qx * vector.z);
  const cz = 2 * (qx * vector.y - qy * vector.x);
  vector.x += qw * cx + qy * cz - qz * cy;
  vector.y += qw * cy + qz * cx - qx * cz;
  vector.z += qw * cz + qx * cy - qy * cx;
  return vector;
}

/** Puts an attached entity at its offset from its parent, or as near to it as its own bounds allow. */
function followParent(child: Handle): void {
  const { parent, offset } = child._overrides;
  const { place } = child._type;
  if (place === undefined || parent?._type.place === undefined) return;
  const { x, y, z } = turnWith(parent, { ...offset });
  const { _page: from, _row: row } = parent;
  const { axes } = place.field;
  const parts =
    axes.length === 2 ? [from.x(row) + x, from.z(row) + z] : [from.x(row) + x, from.y(row) + y, from.z(row) + z];
  const [first, second, third] = parts.map((part, i) => axes[i].limit(part));
  writeExact(child._page.parts[place.part.position], child._row, place, { x: first, y: second, z: third });
}

/** Has an attached entity moved to its place when the store next settles. */
export function markCarried({ _page, _row, _type: { place } }: Handle): void {
  if (place !== undefined) _page.parts[place.part.position].touch(_row, place.path);
}

/** For rows that were written: puts those that are attached in their places, and has their own attachments follow. */
export function carry(page: Page, rows: number): void {
  for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
    const { parent, attached } = page.overridesOf(lowestBit(rest)) as Overrides;
    if (parent !== undefined && page.part === page.type.place?.part)
      followParent(page.handles[lowestBit(rest)] as Handle);
    if (attached.size > 0) for (const child of attached) markCarried(child);
  }
}
