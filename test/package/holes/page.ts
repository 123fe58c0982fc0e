// Bakes a Draco file, shoots it, and says in the title when a ray passes through what is drawn.

import { BoxGeometry, Mesh, Raycaster, Scene, Vector3 } from "three";
import { connectLocal, createServer, defineGame } from "wildwire";
import { bake, createDestruction, destructible, destructibles } from "wildwire/destruction";
import { readGltf } from "wildwire/gltf";
import { mirrorDestructible } from "wildwire/three";

const grid = bake(await readGltf(await (await fetch("/wall.glb")).arrayBuffer()));
const Wall = destructible(grid, { cullDistance: Infinity });
const server = createServer(defineGame(destructibles({ Wall })));
const destruction = createDestruction(server, { Wall });
server.spawn(Wall);
destruction.damage({ sphere: { radius: 0.6 }, position: { x: 0, y: 1.5, z: 0 } });

const client = await connectLocal(server);
const model = new Mesh(new BoxGeometry(4, 3, 0.4).translate(0, 1.5, 0));
const walls = mirrorDestructible(createDestruction(client, { Wall }), Wall, new Scene(), model);
const meets = (x: number) => walls.raycast(new Raycaster(new Vector3(x, 1.5, 5), new Vector3(0, 0, -1)));
setInterval(() => {
  client.frame();
  if (meets(1) && !meets(0)) document.title = `${grid.count} cells, and a hole`;
}, 20);
