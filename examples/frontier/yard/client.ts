import { Mesh } from "three";
import { mirrorInstanced } from "wildwire/three";
import { PAINT } from "../stage/shapes.ts";
import type { Stage } from "../stage/stage.ts";
import { CRATE, FERRY, STONES } from "./models.ts";
import { Crate, ferryAt } from "./shared.ts";

/** Draws the ferry at the time that the own character is drawn at, so that it stands still on the deck. */
export function showYard({ client, scene, prediction }: Stage): void {
  const ferry = new Mesh(FERRY, PAINT);
  scene.add(new Mesh(STONES, PAINT), ferry);
  mirrorInstanced(client, Crate, scene, CRATE, PAINT);
  client.onFrame(() => ferry.position.copy(ferryAt(prediction.time).position));
}
