// A cell is solid if its centre is inside or a triangle passes through it. A triangle that lies along a boundary between
// cells adds one only where something would otherwise be lost, so a wall 0.4 m thick is four cells and not six.

import { GRAZED, isInside, PIERCED, SOLID, type Volume, WALLED } from "./volume.ts";

/** Plugs the gap that a thin plane between two centres would leave. */
function isUnplugged({ marks, strides }: Volume, at: number): boolean {
  return strides.some(
    (stride, axis) =>
      (marks[at] & (WALLED << axis) && !(marks[at + stride] & SOLID)) ||
      (marks[at - stride] & (WALLED << axis) && !(marks[at - stride] & SOLID)),
  );
}

/** Joins cells that meet only at an edge, as those of a roof at 45° do. They would not hold each other up. */
function isBridge({ marks, strides }: Volume, at: number): boolean {
  for (let pair = 0; pair < 12; pair++) {
    const a = strides[pair % 3] * (pair < 6 ? 1 : -1);
    const b = strides[(pair + 1) % 3] * (pair % 6 < 3 ? 1 : -1);
    if (marks[at + a] & marks[at + b] & ~marks[at + a + b] & SOLID) return true;
  }
  return false;
}

/** Keeps something thin that runs between the centres, such as a wire. */
function isAlone({ marks, strides: [, up, ahead] }: Volume, at: number): boolean {
  for (let y = -up; y <= up; y += up)
    for (let z = -ahead; z <= ahead; z += ahead)
      if ((marks[at + y + z - 1] | marks[at + y + z] | marks[at + y + z + 1]) & SOLID) return false;
  return true;
}

export function markSolids(volume: Volume, fills: boolean): void {
  const { marks } = volume;
  const grazed: number[] = [];
  for (let at = 0; at < marks.length; at++) {
    if (marks[at] & PIERCED || (isInside(marks[at]) && (fills || marks[at] & GRAZED))) marks[at] |= SOLID;
    else if (marks[at] & GRAZED) grazed.push(at);
  }
  for (const at of grazed) if (isUnplugged(volume, at)) marks[at] |= SOLID;
  for (const at of grazed.filter((each) => isAlone(volume, each))) marks[at] |= SOLID;
  for (const at of grazed) if (!(marks[at] & SOLID) && isBridge(volume, at)) marks[at] |= SOLID;
}
