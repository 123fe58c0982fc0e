// Measures how far what is drawn lies from what collides, in cells.

import { Triangle, Vector3 } from "three";

/** The triangles that a camera would see beneath an object, in a grid's cells, each with its mesh. */
export function drawnTriangles(object, { origin, cellMetres }) {
  const triangles = [];
  object.updateWorldMatrix(true, true);
  object.traverseVisible((mesh) => {
    if (!mesh.isMesh || mesh.layers.mask === 0) return;
    const { index, attributes } = mesh.geometry;
    const corner = (at) =>
      new Vector3()
        .fromBufferAttribute(attributes.position, index.getX(at))
        .applyMatrix4(mesh.matrixWorld)
        .sub(origin)
        .divideScalar(cellMetres);
    for (let at = 0; at < index.count; at += 3)
      triangles.push(Object.assign(new Triangle(corner(at), corner(at + 1), corner(at + 2)), { mesh }));
  });
  return triangles;
}

function eachCell({ min, max }, visit) {
  for (let y = min.y; y < max.y; y++)
    for (let z = min.z; z < max.z; z++) for (let x = min.x; x < max.x; x++) visit(x, y, z);
}

const around = (point, reach) => ({
  min: point.clone().floor().subScalar(reach),
  max: point
    .clone()
    .floor()
    .addScalar(reach + 1),
});

/** Points no more than half a cell apart, all over a triangle. */
function* pointsOn({ a, b, c }) {
  const steps = Math.ceil(2 * Math.max(a.distanceTo(b), b.distanceTo(c), c.distanceTo(a))) || 1;
  for (let i = 0; i <= steps; i++)
    for (let j = 0; i + j <= steps; j++)
      yield a
        .clone()
        .multiplyScalar(1 - (i + j) / steps)
        .addScaledVector(b, i / steps)
        .addScaledVector(c, j / steps);
}

/**
 * `drawnToCells` is the furthest that any drawn point lies from a live cell. `cellsToDrawn` is the furthest that the centre of
 * any exposed live cell lies from a drawn point. Anything past two cells counts as 2.
 */
export function disagreement(triangles, cells) {
  const key = (x, y, z) => ((y + 8) * 4096 + z + 8) * 4096 + x + 8;
  const nearby = new Map();
  let drawnToCells = 0;
  for (const triangle of triangles) {
    for (const point of pointsOn(triangle)) {
      const [x, y, z] = point.clone().floor();
      nearby.set(key(x, y, z), (nearby.get(key(x, y, z)) ?? new Set()).add(triangle));
      if (cells.has(x, y, z)) continue;
      let nearest = 2;
      const gap = (from, at) => Math.max(0, from - at, at - from - 1);
      eachCell(around(point, 2), (i, j, k) => {
        if (cells.has(i, j, k))
          nearest = Math.min(nearest, Math.hypot(gap(i, point.x), gap(j, point.y), gap(k, point.z)));
      });
      drawnToCells = Math.max(drawnToCells, nearest);
    }
  }
  let cellsToDrawn = 0;
  const closest = new Vector3();
  eachCell(cells.bounds, (x, y, z) => {
    if ((cells.exposedRow(x, y, z) & 1) === 0) return;
    const centre = new Vector3(x + 0.5, y + 0.5, z + 0.5);
    let nearest = 2;
    eachCell(around(centre, 1), (i, j, k) => {
      for (const triangle of nearest > cellsToDrawn ? (nearby.get(key(i, j, k)) ?? []) : []) {
        const distance = triangle.closestPointToPoint(centre, closest).distanceTo(centre);
        if (distance < nearest) nearest = distance;
      }
    });
    cellsToDrawn = Math.max(cellsToDrawn, nearest);
  });
  return { drawnToCells, cellsToDrawn };
}
