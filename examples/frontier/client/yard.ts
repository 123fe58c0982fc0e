import { Mesh, type Object3D } from "three";
import type { Client } from "wildwire";
import { mirrorInstanced } from "wildwire/three";
import { Crate, ferryAt } from "../shared/yard.ts";
import { PAINT } from "./art/shapes.ts";
import { CRATE, FERRY, STONES } from "./art/yard.ts";

/** Draws the ferry at the time that the own character is drawn at, so that it stands still on the deck. */
export function showYard(client: Client, scene: Object3D, prediction: { readonly time: number }): void {
  const ferry = new Mesh(FERRY, PAINT);
  scene.add(new Mesh(STONES, PAINT), ferry);
  mirrorInstanced(client, Crate, scene, CRATE, PAINT);
  client.onFrame(() => ferry.position.copy(ferryAt(prediction.time).position));
}
