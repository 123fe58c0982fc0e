/** A convex polygon. Each vertex is x, y, z and three more numbers that vary evenly across it. */
export type Polygon = readonly number[];
export const VERTEX = 6;

/** The points where `x·X + y·Y + z·Z + w` is 0. */
export type Plane = readonly [x: number, y: number, z: number, w: number];

const NOTHING: Polygon = [];

const heightAt = (polygon: Polygon, at: number, plane: Plane): number =>
  polygon[at] * plane[0] + polygon[at + 1] * plane[1] + polygon[at + 2] * plane[2] + plane[3];

/**
 * The parts below and above a plane. One that the plane does not divide is returned as it is, beside an empty one, and one
 * that lies in the plane counts as above. The new vertices are also added to `seam`.
 */
export function split(polygon: Polygon, plane: Plane, seam?: number[]): readonly [below: Polygon, above: Polygon] {
  let [lowest, highest] = [0, 0];
  for (let at = 0; at < polygon.length; at += VERTEX) {
    const height = heightAt(polygon, at, plane);
    if (height < lowest) lowest = height;
    if (height > highest) highest = height;
  }
  if (lowest > -1e-9) return [NOTHING, polygon];
  if (highest < 1e-9) return [polygon, NOTHING];

  const below: number[] = [];
  const above: number[] = [];
  let from = polygon.length - VERTEX;
  let before = heightAt(polygon, from, plane);
  for (let to = 0; to < polygon.length; from = to, to += VERTEX) {
    const after = heightAt(polygon, to, plane);
    if (before * after < 0 || after === 0) {
      const share = after === 0 ? 1 : before / (before - after);
      for (let i = 0; i < VERTEX; i++) {
        const value = polygon[from + i] + (polygon[to + i] - polygon[from + i]) * share;
        below.push(value);
        above.push(value);
        seam?.push(value);
      }
    }
    if (after !== 0) for (let i = 0; i < VERTEX; i++) (after < 0 ? below : above).push(polygon[to + i]);
    before = after;
  }
  return [below, above];
}

export function axisPlane(axis: number, place: number): Plane {
  return [axis === 0 ? 1 : 0, axis === 1 ? 1 : 0, axis === 2 ? 1 : 0, -place];
}

/** The plane of a polygon's first three vertices, with its front above and a normal of length 1. */
export function planeOf(p: Polygon): Plane {
  const [ax, ay, az] = [p[VERTEX] - p[0], p[VERTEX + 1] - p[1], p[VERTEX + 2] - p[2]];
  const [bx, by, bz] = [p[2 * VERTEX] - p[0], p[2 * VERTEX + 1] - p[1], p[2 * VERTEX + 2] - p[2]];
  const [x, y, z] = [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
  const length = Math.sqrt(x * x + y * y + z * z) || 1;
  return [x / length, y / length, z / length, -(x * p[0] + y * p[1] + z * p[2]) / length];
}

export function middleOf(polygon: Polygon, axis: number): number {
  let sum = 0;
  for (let at = axis; at < polygon.length; at += VERTEX) sum += polygon[at];
  return (sum * VERTEX) / polygon.length;
}

export function lowestOf(polygon: Polygon, axis: number): number {
  let lowest = polygon[axis];
  for (let at = axis + VERTEX; at < polygon.length; at += VERTEX) if (polygon[at] < lowest) lowest = polygon[at];
  return lowest;
}

export function highestOf(polygon: Polygon, axis: number): number {
  let highest = polygon[axis];
  for (let at = axis + VERTEX; at < polygon.length; at += VERTEX) if (polygon[at] > highest) highest = polygon[at];
  return highest;
}

/** The part from `min` up to `max` along an axis. */
export function slab(polygon: Polygon, axis: number, min: number, max: number): Polygon {
  const above = lowestOf(polygon, axis) < min ? split(polygon, axisPlane(axis, min))[1] : polygon;
  return highestOf(above, axis) >= max ? split(above, axisPlane(axis, max))[0] : above;
}
