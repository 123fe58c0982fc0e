import { CapsuleGeometry, Mesh, MeshBasicMaterial, type Object3D } from "three";
import type { Client } from "wildwire";
import { onKey } from "./keys.ts";
import { ownPlayer } from "./own-player.ts";

/** A key toggles a cage where the server last said the own character is. The character itself is drawn ahead of it. */
export function showGhost(client: Client, scene: Object3D): void {
  const shape = new CapsuleGeometry(0.4, 1.1, 3, 8).translate(0, 0.95, 0);
  const ghost = new Mesh(shape, new MeshBasicMaterial({ color: 0xff3ba7, wireframe: true }));
  ghost.name = "server's position";
  onKey("KeyP", () => (ghost.parent === null ? scene.add(ghost) : ghost.removeFromParent()));
  client.onFrame(() => {
    const player = ownPlayer(client);
    if (player !== undefined) ghost.position.copy(player.position);
  });
}
