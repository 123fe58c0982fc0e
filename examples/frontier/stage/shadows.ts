import { CircleGeometry, MeshBasicMaterial, Vector3 } from "three";
import { type Instance, mirrorInstanced } from "wildwire/three";
import { Wolf } from "../combat/shared.ts";
import { Boss, Creature } from "../creatures/shared.ts";
import { heightAt } from "../land/terrain.ts";
import { Player } from "../players/shared.ts";
import type { Stage } from "../stage/stage.ts";
import { HAS_SHADOWS } from "./screen.ts";

const LIFT_METRES = 0.04;
const DISC = new CircleGeometry(0.55, 12).rotateX(-Math.PI / 2);
const SHADE = new MeshBasicMaterial({ color: 0x10240f, transparent: true, opacity: 0.3, depthWrite: false });
const UP = new Vector3(0, 1, 0);
const normal = new Vector3();

function layOnGround(_entity: unknown, { position, quaternion }: Instance): void {
  const { x, z } = position;
  position.y = heightAt(x, z) + LIFT_METRES;
  normal.set(heightAt(x - 0.5, z) - heightAt(x + 0.5, z), 1, heightAt(x, z - 0.5) - heightAt(x, z + 0.5));
  quaternion.setFromUnitVectors(UP, normal.normalize());
}

/** Puts a dark spot under all that walks. It stands in for real shadows. */
export function showShadows({ client, scene }: Stage): void {
  if (HAS_SHADOWS) return;
  mirrorInstanced(client, Player, scene, DISC, SHADE, { update: layOnGround });
  mirrorInstanced(client, Creature, scene, DISC, SHADE, { update: layOnGround, scale: (creature) => creature.size });
  mirrorInstanced(client, Wolf, scene, DISC, SHADE, { update: layOnGround });
  mirrorInstanced(client, Boss, scene, DISC, SHADE, { update: layOnGround, scale: () => 4 });
}
