// Meshes with the faults of real game art. Each is a list of parts for `documentOf` or `objectOf`, standing on y = 0, and
// each blocks the way along z at x = 0.

import {
  BoxGeometry,
  CylinderGeometry,
  DoubleSide,
  Group,
  Mesh,
  MeshStandardMaterial,
  PlaneGeometry,
  SphereGeometry,
} from "three";

export const box = (width, height, depth, x = 0, y = height / 2, z = 0) =>
  new BoxGeometry(width, height, depth).translate(x, y, z);

/** Rewrites each triangle, or drops it. */
export function edited(geometry, edit) {
  const { array } = geometry.index;
  const triangles = Array.from({ length: array.length / 3 }, (_, i) => edit([...array.subarray(3 * i, 3 * i + 3)], i));
  geometry.clearGroups();
  return geometry.setIndex(triangles.flat());
}

/** A box's sides come in this order, two triangles each. */
const SIDES = ["right", "left", "top", "bottom", "front", "back"];
export const without = (geometry, ...sides) =>
  edited(geometry, (triangle, i) => (sides.includes(SIDES[i >> 1]) ? [] : triangle));

const plane = (width, height, x = 0, y = height / 2, z = 0) => new PlaneGeometry(width, height).translate(x, y, z);
const stone = (geometry, more = {}) => ({ geometry, material: "stone", colour: [0.45, 0.47, 0.52, 1], ...more });
const wood = (geometry, more = {}) => ({ geometry, material: "wood", colour: [0.4, 0.2, 0.08, 1], ...more });
const post = box(0.5, 3.4, 0.9, 1.7);

export const AWKWARD = {
  "a closed wall": [stone(box(4, 3, 0.4))],
  "a wall with no back or bottom": [stone(without(box(4, 3, 0.6), "back", "bottom"))],
  "a wall with flipped and doubled faces": [
    stone(
      edited(box(4, 3, 0.6), (triangle, i) =>
        i === 8 ? triangle.reverse() : i === 4 ? [triangle, triangle].flat() : triangle,
      ),
    ),
  ],
  "a thin plane": [wood(plane(4, 3), { rotation: [0, Math.sin(0.15), 0, Math.cos(0.15)] })],
  "overlapping and mirrored nodes": [
    stone(box(3.4, 3, 0.47)),
    wood(post),
    wood(post, { scale: [-1, 1, 1] }),
    wood(box(4, 0.3, 0.7, 0, 1.5)),
    stone(new SphereGeometry(0.5, 16, 10).translate(0, 2.6, 0)),
  ],
  "an open-ended column": [stone(new CylinderGeometry(0.7, 0.8, 3, 20, 1, true).translate(0, 1.5, 0))],
  "a hut of planes": [
    wood(without(box(4, 3, 3), "back", "bottom")),
    ...[plane(1, 3, -1.5), plane(2, 3, 1), plane(1, 0.8, -0.5, 2.6)].map((part) =>
      wood(part.rotateY(Math.PI).translate(0, 0, -1.5)),
    ),
  ],
};

export function objectOf(parts) {
  const group = new Group();
  const materials = new Map();
  for (const { name = "", geometry, material = "", translation, rotation, scale } of parts) {
    if (!materials.has(material))
      materials.set(material, new MeshStandardMaterial({ name: material, side: DoubleSide }));
    const mesh = new Mesh(geometry, materials.get(material));
    mesh.name = name;
    if (translation) mesh.position.fromArray(translation);
    if (rotation) mesh.quaternion.fromArray(rotation);
    if (scale) mesh.scale.fromArray(scale);
    group.add(mesh);
  }
  return group;
}
