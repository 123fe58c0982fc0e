import { type Client, control, createTiles, entity, type Server, type Step, t, tileGrid } from "wildwire";
import { createPhysics, type Physics } from "wildwire/physics";

const Player = entity({ position: t.position(), velocity: t.vector().predictingOnly(), grounded: t.bool() });
const Crate = entity({ position: t.position(), rotation: t.quaternion(), gold: t.int() });
const Ball = entity({ position: t.position() });
const Card = entity({ rank: t.int() });
const Token = entity({ position: t.position2d() });
const Run = control(Player, { input: { x: t.float() }, predicts: ["position", "velocity", "grounded"] });
const shape = { sphere: { radius: 1 } };
const up = { x: 0, y: 1, z: 0 };

export function shared(physics: Physics): Step<typeof Run> {
  physics.addBodies(Crate, { shape });
  physics.addBodies(Ball, { shape: [{ ...shape, position: up }] });
  // @ts-expect-error A body needs a position.
  physics.addBodies(Card, { shape });
  // @ts-expect-error Physics is 3D.
  physics.addBodies(Token, { shape });
  // @ts-expect-error A mesh has no inside.
  physics.addBodies(Ball, { shape: { mesh: { vertices: [], indices: [] } } });
  const character = physics.character();
  return (player, { x }, seconds, { time }) => character.move(player, { x, z: 0 }, seconds, time);
}

export async function sides(server: Server<{ admin: boolean }>, client: Client): Promise<void> {
  const tiles = createTiles(server, tileGrid());
  tiles.add({ load: async (tile) => [tile.id], onLoad: (_tile, ids) => ids[0].toFixed() });
  const onServer = await createPhysics(tiles);
  const onClient = await createPhysics(createTiles(client, tileGrid()));
  shared(onServer);
  shared(onClient);
  onServer.character().move(server.spawn(Player), { x: 0, z: 0 }, 0.1, 0);

  const hit = onServer.castRay(up, up, 1)?.entity;
  if (hit?.is(Crate)) onServer.push(hit, { ...up, y: hit.gold++ });
  const seen = onClient.castRay(up, up, 1)?.entity;
  // @ts-expect-error A client's entities are read-only.
  if (seen?.is(Crate)) seen.gold++;
}
