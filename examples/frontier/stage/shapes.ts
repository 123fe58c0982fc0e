// Everything solid is made of coloured, flat-faced shapes that share one material.

import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  type ColorRepresentation,
  ConeGeometry,
  Float32BufferAttribute,
  IcosahedronGeometry,
  MeshLambertMaterial,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

type Triple = readonly [x: number, y: number, z: number];

export const PAINT = new MeshLambertMaterial({ vertexColors: true });
export const TIMBER = 0x6b4a2e;

export function painted(geometry: BufferGeometry, color: ColorRepresentation, centre: Triple): BufferGeometry {
  const shape = geometry.index === null ? geometry : geometry.toNonIndexed();
  const rgb = new Color(color).toArray();
  const colors = Array.from({ length: 3 * shape.attributes.position.count }, (_, i) => rgb[i % 3]);
  shape.setAttribute("color", new Float32BufferAttribute(colors, 3)).deleteAttribute("uv").computeVertexNormals();
  return shape.translate(...centre);
}

/** A positive `tiltRadians` lifts the end that faces -Z. */
export function box(color: ColorRepresentation, size: Triple, centre: Triple, tiltRadians = 0): BufferGeometry {
  return painted(new BoxGeometry(...size).rotateX(tiltRadians), color, centre);
}

export function lump(color: ColorRepresentation, size: Triple, centre: Triple): BufferGeometry {
  return painted(new IcosahedronGeometry(0.5).scale(...size), color, centre);
}

export function cone(color: ColorRepresentation, size: Triple, centre: Triple): BufferGeometry {
  return painted(new ConeGeometry(0.5, 1, 6).scale(...size), color, centre);
}

/** What `make` gives for the left side and for the right. */
export function pair(make: (side: number) => BufferGeometry): BufferGeometry {
  return join(make(-1), make(1));
}

export function join(...shapes: BufferGeometry[]): BufferGeometry {
  return mergeGeometries(shapes);
}
