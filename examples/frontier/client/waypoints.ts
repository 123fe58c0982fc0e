import { CylinderGeometry, Mesh, MeshBasicMaterial, type Object3D } from "three";
import type { Client } from "wildwire";
import { mirror } from "wildwire/three";
import { ClearWaypoint, SetWaypoint, Waypoint } from "../shared/waypoints.ts";
import { onKey } from "./keys.ts";

const BEAM = new CylinderGeometry(0.15, 0.15, 40, 6).translate(0, 20, 0);
const GLOW = new MeshBasicMaterial({ color: 0x35e0ff, transparent: true, opacity: 0.6, depthWrite: false });

/** Lets the player set a waypoint, and shows it as a beam of light. */
export function addWaypoints(client: Client, scene: Object3D): void {
  mirror(client, Waypoint, scene, () => new Mesh(BEAM, GLOW));
  onKey("KeyM", () => client.send(SetWaypoint));
  onKey("KeyN", () => client.send(ClearWaypoint));
}
