import { BufferGeometry, Color, Float32BufferAttribute, Triangle, Vector3 } from "three";
import { ease, hash, noise } from "./noise.ts";
import { CELL_METRES, heightAt } from "./terrain.ts";

/** A square of the world, whose edges lie along those of the terrain's cells. */
export interface Patch {
  readonly west: number;
  readonly north: number;
  readonly widthMetres: number;
}

const DEEP = new Color(0x1d5a73);
const SAND = new Color(0xe0cf9a);
const MEADOW = new Color(0x8dba55);
const GRASS = new Color(0x559446);
const HEATH = new Color(0x99995e);
const ROCK = new Color(0x8b8780);

function colorOf(face: Triangle): Color {
  const { x, y, z } = face.getMidpoint(new Vector3());
  const steepness = 1 - face.getNormal(new Vector3()).y;
  return MEADOW.clone()
    .lerp(GRASS, 0.5 + 0.5 * noise(x, z, 35, 11))
    .lerp(HEATH, ease((y - 20) / 14))
    .lerp(ROCK, ease((steepness - 0.07) / 0.06))
    .lerp(SAND, ease((0.9 - y) / 0.7))
    .lerp(DEEP, ease(-y / 2.5))
    .multiplyScalar(1 + 0.06 * hash(Math.round(x), Math.round(z), 12));
}

export function groundShape({ west, north, widthMetres }: Patch): BufferGeometry {
  const corner = (x: number, z: number): Vector3 => new Vector3(x, heightAt(x, z), z);
  const faces: Triangle[] = [];
  for (let x = west; x < west + widthMetres; x += CELL_METRES) {
    for (let z = north; z < north + widthMetres; z += CELL_METRES) {
      const east = corner(x + CELL_METRES, z);
      const south = corner(x, z + CELL_METRES);
      faces.push(new Triangle(corner(x, z), south, east));
      faces.push(new Triangle(corner(x + CELL_METRES, z + CELL_METRES), east, south));
    }
  }
  const colors = faces.map(colorOf).flatMap((color) => [...color, ...color, ...color]);
  const shape = new BufferGeometry().setFromPoints(faces.flatMap(({ a, b, c }) => [a, b, c]));
  shape.setAttribute("color", new Float32BufferAttribute(colors, 3)).computeVertexNormals();
  return shape;
}
