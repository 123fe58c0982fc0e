import { ownPlayer } from "../players/own-player.ts";
import { type BurstStyle, SPARKS } from "../stage/burst.ts";
import { addToHud, make } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";

const ROCKETS = 24;
const ROCKET_GAP_MS = 350;
const FIREWORK: BurstStyle = { ...SPARKS, grainMetres: 0.22, spreadMetres: 6 };

/** A banner and fireworks, for the last goal. Play goes on. */
export function showEnding({ client, view, flashes }: Stage): void {
  const banner = addToHud("section", "ending");
  banner.append(
    make("h1", "", "The frontier is yours"),
    make("p", "", `${ownPlayer(client)?.name} has reached every goal. Stay to build, trade and explore.`),
  );
  banner.addEventListener("animationend", () => banner.remove());

  function launch(): void {
    const position = ownPlayer(client)?.position;
    if (position === undefined) return;
    const yaw = view.yaw + Math.random() - 0.5;
    const [x, z] = [position.x - 25 * Math.sin(yaw), position.z - 25 * Math.cos(yaw)];
    flashes.show(flashes.burst(FIREWORK, { x, y: position.y + 6 + 6 * Math.random(), z }));
  }
  for (let rocket = 0; rocket < ROCKETS; rocket++) setTimeout(launch, rocket * ROCKET_GAP_MS);
}
