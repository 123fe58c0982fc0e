import { CylinderGeometry, Mesh, MeshBasicMaterial } from "three";
import { mirror } from "wildwire/three";
import { describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { ClearWaypoint, SetWaypoint, Waypoint } from "./shared.ts";

const BEAM = new CylinderGeometry(0.15, 0.15, 40, 6).translate(0, 20, 0);
const GLOW = new MeshBasicMaterial({ color: 0x35e0ff, transparent: true, opacity: 0.6, depthWrite: false });

/** Lets the player set a waypoint, and shows it as a beam of light. */
export function addWaypoints({ client, scene, compass }: Stage): void {
  mirror(client, Waypoint, scene, () => new Mesh(BEAM, GLOW));
  compass.add("waypoint", () => client.query(Waypoint).map(({ position }) => ({ name: "Waypoint", position })));
  describeKey("More", "M N", "set, clear waypoint");
  onKey("KeyM", () => client.send(SetWaypoint));
  onKey("KeyN", () => client.send(ClearWaypoint));
}
