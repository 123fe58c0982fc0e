import { Color, Mesh, MeshBasicMaterial, MeshLambertMaterial } from "three";
import { cellTargets, createDestruction } from "wildwire/destruction";
import { debugDestruction, mirrorDestructible, mirrorInstanced } from "wildwire/three";
import { shapeOf } from "../items/models.ts";
import { hash } from "../land/noise.ts";
import { type BurstStyle, SPARKS } from "../stage/burst.ts";
import { describeKey, onKey } from "../stage/keys.ts";
import { box, join, PAINT } from "../stage/shapes.ts";
import type { Stage } from "../stage/stage.ts";
import { type Block, BULWARK, GATE, RAMPART, RUIN, TOWER } from "./masonry.ts";
import {
  BLAST_METRES,
  Blast,
  Bulwark,
  Chips,
  Gate,
  GRENADE,
  Grenade,
  Masonry,
  Rampart,
  Ruin,
  Tower,
  WALLS,
} from "./shared.ts";

const OUTSIDE = { stone: new Color(0xa8a294), wood: new Color(0x8a5f38) };
const BROKEN_STONE = new MeshLambertMaterial({ color: 0xd6cbb4 });
const SPLINTERS = new MeshLambertMaterial({ color: 0xe0b878 });
const GRIT = new MeshBasicMaterial({ color: 0xd9d0bd, fog: false });
const DUST: BurstStyle = { material: GRIT, grainMetres: 0.07, spreadMetres: 1.1, fallMetres: 1.2 };
const SMOKE: BurstStyle = { material: GRIT, grainMetres: 0.5, spreadMetres: BLAST_METRES / 2, fallMetres: -2 };
const FLAMES: BurstStyle = { ...SPARKS, grainMetres: 0.3, spreadMetres: BLAST_METRES };

function modelOf(blocks: readonly Block[]): Mesh {
  const shapes = blocks.map(({ box: size, position: { x, y, z }, material }, i) =>
    box(OUTSIDE[material].clone().multiplyScalar(1 + 0.22 * hash(i, 0, 42)), [size.x, size.y, size.z], [x, y, z]),
  );
  return Object.assign(new Mesh(join(...shapes), PAINT), { castShadow: true, receiveShadow: true });
}

/** Draws the walls with their holes and debris, and lets shots meet them. */
export function showFort({ client, scene, abilities, flashes }: Stage): void {
  const destruction = createDestruction(client, WALLS);
  const inside = (material: string): MeshLambertMaterial => (material === "wood" ? SPLINTERS : BROKEN_STONE);
  const models = [
    [Rampart, RAMPART],
    [Ruin, RUIN],
    [Gate, GATE],
    [Tower, TOWER],
    [Bulwark, BULWARK],
  ] as const;
  for (const [type, blocks] of models) mirrorDestructible(destruction, type, scene, modelOf(blocks), { inside });
  mirrorInstanced(client, Grenade, scene, shapeOf(GRENADE), PAINT);

  abilities.addTargets(Masonry, cellTargets(destruction));
  // The shooter sees this at once, and it is taken away if the server refuses the shot. The hole waits for the server.
  abilities.onCue(Chips, ({ point }) => point && flashes.show(flashes.burst(DUST, point)));
  client.onEvent(Blast, ({ at }) => flashes.show(flashes.burst(FLAMES, at), flashes.burst(SMOKE, at)));

  const { object: boxes } = debugDestruction(destruction, scene);
  boxes.visible = false;
  describeKey("Debug", "K", "walls' colliders");
  onKey("KeyK", () => {
    boxes.visible = !boxes.visible;
  });
}
