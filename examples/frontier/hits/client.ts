import { Burst, PUFF, SPARKS } from "../stage/burst.ts";
import { describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { Hit, Swing } from "./shared.ts";

const LIFE_MS = 900;
/** A hidden tab gets hits but no frames to clear them. */
const MAX_BURSTS = 32;
/** Beyond this a burst stops shrinking with distance, or a far one would be smaller than a pixel. */
const TRUE_SIZE_METRES = 60;

/** Lets the player swing, and draws every hit that it is told of, whether or not it sees who struck. */
export function addHits({ client, scene, camera }: Stage): void {
  const bornAtMs = new Map<Burst, number>();

  describeKey("Q", "or click: attack");
  onKey("KeyQ", () => client.send(Swing));
  addEventListener("mousedown", ({ button }) => {
    if (button === 0 && document.pointerLockElement !== null) client.send(Swing);
  });

  client.onEvent(Hit, ({ position, surface }) => {
    if (bornAtMs.size >= MAX_BURSTS) return;
    const burst = new Burst(surface === "stone" ? SPARKS : PUFF);
    burst.position.copy(position);
    burst.scale.setScalar(Math.max(1, camera.position.distanceTo(position) / TRUE_SIZE_METRES));
    scene.add(burst);
    bornAtMs.set(burst, performance.now());
  });

  client.onFrame(() => {
    for (const [burst, atMs] of bornAtMs) {
      const age = (performance.now() - atMs) / LIFE_MS;
      if (age < 1) {
        burst.animate(age);
      } else {
        bornAtMs.delete(burst);
        burst.removeFromParent().dispose();
      }
    }
  });
}
