import type { Mesh, Object3D } from "three";
import { type Client, onElements } from "wildwire";
import { makeWire } from "./model.ts";
import { Pole } from "./shared.ts";

/** Draws the wires that the server sends. Where both ends are near, two lie exactly on top of each other. */
export function showWires(client: Client, scene: Object3D): void {
  const wires = new Map<string, Mesh>();
  onElements(client, Pole, "wires", {
    add(from, to) {
      const wire = makeWire(from.position, to.position);
      wires.set(`${from.id},${to.id}`, wire);
      scene.add(wire);
    },
    remove(from, to) {
      const key = `${from.id},${to.id}`;
      wires.get(key)?.removeFromParent().geometry.dispose();
      wires.delete(key);
    },
  });
}
