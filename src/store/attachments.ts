import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { turnBy } from "../core/quaternions.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { Column } from "../schema/part.ts";
import type { SmoothField } from "../schema/smooth-fields.ts";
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

const turned: Vec3 = { x: 0.5, y: 0.5, z: 0.5 };

/** Puts an attached entity at its offset from its parent, or as near to it as its own bounds allow. */
function followParent(child: Handle): void {
  const { parent, offset } = child._overrides;
  const { place } = child._type;
  if (place === undefined || parent?._type.place === undefined) return;
  turned.x = offset.x;
  turned.y = offset.y;
  turned.z = offset.z;
  turnWith(parent, turned);
  const { _page: from, _row: row } = parent;
  const { axes } = place.field;
  const { exact } = child._page.parts[place.part.position];
  const first = child._row * place.part.axes.length + place.at;
  const last = axes.length - 1;
  exact[first] = axes[0].limit(from.x(row) + turned.x);
  if (last === 2) exact[first + 1] = axes[1].limit(from.y(row) + turned.y);
  exact[first + last] = axes[last].limit(from.z(row) + turned.z);
  if (child._overrides.turnsWithParent) turnLike(child, parent);
}

/** Writes only a difference, since each write has the child carried again. */
function turnLike(child: Handle, parent: Handle): void {
  const ours = child._type.facing as Column<SmoothField>;
  const theirs = parent._type.facing as Column<SmoothField>;
  const page = child._page.parts[ours.part.position];
  const { exact } = parent._page.parts[theirs.part.position];
  for (const [i, axis] of ours.field.axes.entries()) {
    const at = child._row * ours.part.axes.length + ours.at + i;
    const value = axis.limit(exact[parent._row * theirs.part.axes.length + theirs.at + i]);
    if (page.exact[at] !== value) page.touch(child._row, ours.path);
    page.exact[at] = value;
  }
}

/** Has an attached entity moved to its place when the store next settles. */
export function markCarried({ _page, _row, _type: { place } }: Handle): void {
  if (place !== undefined && !_page.isCopy(_row)) _page.parts[place.part.position].touch(_row, place.path);
}

/** For rows that were written: puts those that are attached in their places, and has their own attachments follow. */
export function carry(page: Page, rows: number): void {
  for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
    const { parent, attached } = page.overridesOf(lowestBit(rest)) as Overrides;
    if (parent !== undefined && page.part === page.type.place?.part && !page.isCopy(lowestBit(rest)))
      followParent(page.handles[lowestBit(rest)] as Handle);
    if (attached.size > 0) for (const child of attached) markCarried(child);
  }
}
