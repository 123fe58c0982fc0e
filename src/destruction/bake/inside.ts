// Stabs the mesh along every row of cell centres, and counts the votes.

import { crossing, FACED, Stab, votesOf } from "./stab.ts";
import { highest, lowest, type Triangles } from "./triangles.ts";
import { FACED_X, VOTES, type Volume, WALLED } from "./volume.ts";

function doubled<A extends Int32Array | Float64Array>(array: A, larger: A): A {
  larger.set(array);
  return larger;
}

/** The crossings of every line along an axis, as linked lists. Entry 0 ends a list. */
function crossLines({ corners, materials }: Triangles, axis: number, across: number, along: number) {
  const heads = new Int32Array(across * along);
  let links = new Int32Array(4096);
  let crossings = new Float64Array(4096);
  let count = 1;
  for (let at = 0; at < corners.length; at += 9) {
    const [atU, atV] = [at + ((axis + 1) % 3), at + ((axis + 2) % 3)];
    const firstU = Math.max(0, Math.ceil(lowest(corners, atU) - 0.5));
    const lastU = Math.min(across - 1, highest(corners, atU) - 0.5);
    const lastV = Math.min(along - 1, highest(corners, atV) - 0.5);
    for (let v = Math.max(0, Math.ceil(lowest(corners, atV) - 0.5)); v <= lastV; v++) {
      for (let u = firstU; u <= lastU; u++) {
        const found = crossing(corners, at, axis, u + 0.5, v + 0.5, materials[at / 9]);
        if (Number.isNaN(found)) continue;
        if (count === links.length) {
          links = doubled(links, new Int32Array(2 * count));
          crossings = doubled(crossings, new Float64Array(2 * count));
        }
        crossings[count] = found;
        links[count] = heads[v * across + u];
        heads[v * across + u] = count++;
      }
    }
  }
  return { heads, links, crossings };
}

function markLine({ marks, materials, size, strides }: Volume, stab: Stab, axis: number, start: number): void {
  const stride = strides[axis];
  /** The materials of the solids that the line is in, innermost last. */
  const entered: number[] = [];
  let cell = 0;
  for (let gap = 0; gap <= stab.count; gap++) {
    const end = gap === stab.count ? size[axis] : Math.min(size[axis], Math.max(0, Math.ceil(stab.placeOf(gap) - 0.5)));
    const verdict = stab.verdicts[gap];
    const votes = votesOf(verdict);
    const mark = votes + (verdict & FACED ? FACED_X << axis : 0);
    const material = entered.at(-1) ?? stab.materialOf(Math.min(gap, stab.count - 1));
    for (let at = start + cell * stride; cell < end; cell++, at += stride) {
      // The first line that has a cell inside gives its material, unless a later one is surer.
      if (votes > (marks[at] & VOTES)) materials[at] = material;
      marks[at] += mark;
    }
    if (gap === stab.count) break;
    marks[start + (end - 1) * stride] |= WALLED << axis;
    if (stab.enters(gap)) entered.push(stab.materialOf(gap));
    else entered.splice(entered.lastIndexOf(stab.materialOf(gap)), 1);
  }
}

export function voteAlong(axis: number, triangles: Triangles, volume: Volume): void {
  const { size, strides } = volume;
  const [axisU, axisV] = [(axis + 1) % 3, (axis + 2) % 3];
  const { heads, links, crossings } = crossLines(triangles, axis, size[axisU], size[axisV]);
  const stab = new Stab();
  for (let v = 0; v < size[axisV]; v++) {
    for (let u = 0; u < size[axisU]; u++) {
      const start = volume.first + u * strides[axisU] + v * strides[axisV];
      stab.count = 0;
      for (let entry = heads[v * size[axisU] + u]; entry !== 0; entry = links[entry]) stab.add(crossings[entry]);
      if (stab.count === 0) continue;
      stab.judge();
      markLine(volume, stab, axis, start);
    }
  }
}
