import { CapsuleGeometry, Mesh, MeshBasicMaterial } from "three";
import { describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { ownPlayer } from "./own-player.ts";

/** A key toggles a cage where the server last said the own character is. The character itself is drawn ahead of it. */
export function showGhost({ client, scene }: Stage): void {
  const shape = new CapsuleGeometry(0.4, 1.1, 3, 8).translate(0, 0.95, 0);
  const ghost = new Mesh(shape, new MeshBasicMaterial({ color: 0xff3ba7, wireframe: true }));
  ghost.name = "server's position";
  describeKey("Debug", "P", "the server's position");
  onKey("KeyP", () => (ghost.parent === null ? scene.add(ghost) : ghost.removeFromParent()));
  client.onFrame(() => {
    const player = ownPlayer(client);
    if (player !== undefined) ghost.position.copy(player.position);
  });
}
