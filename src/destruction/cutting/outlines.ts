// Where the field's surface passes through a cube, by which of its corners stay.

import { STRIDES, TETRAHEDRA } from "./field.ts";

/** A cube's corners are numbered with x in bit 0, y in bit 1 and z in bit 2. */
export const OFFSETS = Array.from({ length: 8 }, (_, corner) =>
  STRIDES.reduce((sum: number, stride, axis) => sum + stride * ((corner >> axis) & 1), 0),
);

/** The surface within a tetrahedron, given which of its corners stay: the edges that it crosses, anticlockwise from outside. */
function outline([a, b]: readonly number[], staying: number): number[] {
  const corners = [0, 1 << a, (1 << a) | (1 << b), 7];
  const [kept, gone] = [1, 0].map((bit) => [0, 1, 2, 3].filter((i) => ((staying >> i) & 1) === bit));
  const edges = kept.flatMap((from, i) => (i === 1 ? gone.toReversed() : gone).map((to) => [from, to]));
  const order = [...kept, ...gone];
  const swaps = order.reduce((count, first, i) => count + order.slice(i).filter((later) => later < first).length, 0);
  if ((swaps + (b === (a + 1) % 3 ? 0 : 1)) % 2 === 1) edges.reverse();
  return edges.map(([from, to]) => corners[Math.min(from, to)] * 8 + corners[Math.max(from, to)]);
}

/** For each set of a cube's corners that stay, the outline in each tetrahedron. An edge is its low corner × 8 + its high one. */
export function outlines(): number[][][] {
  return Array.from({ length: 256 }, (_, staying) =>
    TETRAHEDRA.map(([a, b]) => {
      const bits = [0, 1 << a, (1 << a) | (1 << b), 7].map((corner, i) => ((staying >> corner) & 1) << i);
      return outline([a, b], bits[0] | bits[1] | bits[2] | bits[3]);
    }),
  );
}

/** For an edge that is a diagonal and is crossed, an edge of the cube itself that is crossed in the same tetrahedron. */
export function straightened(edge: number, staying: number): number {
  const [low, high] = [edge >> 3, edge & 7];
  for (let from = low; ; ) {
    const to = from | (high & ~from & -(high & ~from));
    if (((staying >> from) ^ (staying >> to)) & 1) return from * 8 + to;
    from = to;
  }
}
