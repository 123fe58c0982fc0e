import { BoxGeometry, type BufferGeometry, CylinderGeometry, Group, Mesh, MeshBasicMaterial } from "three";

/** The larger has ten times the triangles, and about ten times the cells. */
export const BAYS = { house: 1, street: 10 };
export type Size = keyof typeof BAYS;
const BAY_METRES = 8.5;

/** A row of two-storey houses, 8 × 6 × 8 m each, made of overlapping boxes and open-ended columns. */
export function houses(size: Size): Group {
  const group = new Group();
  const [stone, wood] = ["stone", "wood"].map((name) => new MeshBasicMaterial({ name }));
  for (let bay = 0; bay < BAYS[size]; bay++) {
    const add = (geometry: BufferGeometry, material: MeshBasicMaterial, x: number, y: number, z: number): void => {
      group.add(
        new Mesh(geometry.translate(x + BAY_METRES * (bay % 5), y, z + BAY_METRES * Math.floor(bay / 5)), material),
      );
    };
    for (const side of [-1, 1]) {
      add(new BoxGeometry(0.45, 6, 8, 1, 20, 26), stone, 3.8 * side, 3, 0);
      add(new BoxGeometry(3.3, 6, 0.45, 11, 20, 1), stone, 2.3 * side, 3, 3.8);
      add(new BoxGeometry(8, 0.25, 8, 12, 1, 12), wood, 0, 4.4 + 1.5 * side, 0);
      for (const z of [-2, 2]) add(new CylinderGeometry(0.25, 0.3, 5.8, 16, 8, true), wood, 2 * side, 2.9, z);
    }
    add(new BoxGeometry(1.4, 3.8, 0.45, 4, 12, 1), stone, 0, 4.1, 3.8);
    add(new BoxGeometry(8, 6, 0.45, 26, 20, 1), stone, 0, 3, -3.8);
  }
  return group;
}
