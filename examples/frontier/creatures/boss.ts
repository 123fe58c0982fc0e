import { heightAt, LAIR } from "../land/terrain.ts";
import type { World } from "../world.ts";
import { Boss } from "./shared.ts";

const BEAT_RADIUS_METRES = 10;
const METRES_PER_SECOND = 1.6;

/** A giant who paces round its lair. */
export function addBoss({ server }: World): void {
  const boss = server.spawn(Boss, { name: "Stone giant" });

  function pace(): void {
    const radians = (server.time * METRES_PER_SECOND) / BEAT_RADIUS_METRES;
    const x = LAIR.x + BEAT_RADIUS_METRES * Math.cos(radians);
    const z = LAIR.z - BEAT_RADIUS_METRES * Math.sin(radians);
    boss.position = { x, y: heightAt(x, z), z };
    boss.yaw = radians;
  }

  pace();
  server.onTick(pace);
}
