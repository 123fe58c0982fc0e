import { DoubleSide, Mesh, MeshBasicMaterial, RingGeometry, type Vector3Like } from "three";
import { Boss } from "../creatures/shared.ts";
import { heightAt } from "../land/terrain.ts";
import { addToHud, fill, keyHint } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import { BLIGHT_METRES, Heave, STOMP_METRES } from "./shared.ts";

const LIFT_METRES = 0.12;
const SEGMENTS = 40;

/** A ring that lies on the ground, whatever its slopes. */
export class GroundRing extends Mesh<RingGeometry, MeshBasicMaterial> {
  private readonly flat = this.geometry.attributes.position.clone();

  constructor(color: number, innerShare: number, opacity: number) {
    const material = new MeshBasicMaterial({ color, opacity, transparent: true, depthWrite: false, side: DoubleSide });
    super(new RingGeometry(innerShare, 1, SEGMENTS, 3), material);
    this.frustumCulled = false;
  }

  /** It follows the terrain, unless its centre is higher, as on a wall. */
  lay(centre: Vector3Like, radiusMetres: number): void {
    const { position } = this.geometry.attributes;
    const isAloft = centre.y > heightAt(centre.x, centre.z) + 1;
    for (let i = 0; i < position.count; i++) {
      const [x, z] = [centre.x + radiusMetres * this.flat.getX(i), centre.z + radiusMetres * this.flat.getY(i)];
      position.setXYZ(i, x, (isAloft ? centre.y : Math.max(0, heightAt(x, z))) + LIFT_METRES, z);
    }
    position.needsUpdate = true;
  }

  release(): void {
    this.removeFromParent().geometry.dispose();
    this.material.dispose();
  }
}

/** Marks where the player's spell would land, and where the giant is about to stomp. */
export function showWarnings({ client, scene, abilities }: Stage): void {
  const [spell, stomp] = [new GroundRing(0xb05cff, 0.85, 0.8), new GroundRing(0xff3b1f, 0, 0.4)];
  const prompt = addToHud("p", "aiming");
  scene.add(spell, stomp);
  client.onFrame(() => {
    const aiming = abilities.own?.aiming;
    spell.visible = aiming !== undefined;
    if (aiming !== undefined) spell.lay(aiming.point, BLIGHT_METRES);
    fill(
      prompt,
      aiming ? [keyHint("Q", `or click: cast (${aiming.hits.length} in the ring) `), keyHint("R", "cancel")] : [],
    );

    const [boss] = client.query(Boss);
    const playing = abilities.find(boss)?.playing;
    stomp.visible = playing?.timeline === Heave && playing.seconds < Heave.marks.hit;
    if (stomp.visible) stomp.lay(client.interpolate(boss, "position"), STOMP_METRES);
  });
}
