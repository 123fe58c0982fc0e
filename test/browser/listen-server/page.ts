// A server, its client and a renderer, all in one page.

import { BoxGeometry, MeshBasicMaterial, OrthographicCamera, Scene, WebGLRenderer } from "three";
import { command, connectLocal, createServer, defineGame, entity, t } from "wildwire";
import { mirrorInstanced } from "wildwire/three";

const SIDE = 16;
const Tile = entity({ position: t.position(), color: t.int() }, { cullDistance: Infinity });
const Lay = command({ count: t.int(), color: t.int() });

const server = createServer(defineGame({ entities: { Tile }, commands: { Lay } }));
server.onCommand(Lay, (_peer, { count, color }) => {
  for (let laid = 0; laid < count; laid++) {
    const place = server.count(Tile);
    server.spawn(Tile, { position: { x: (place % SIDE) + 0.5, y: Math.floor(place / SIDE) + 0.5, z: -5 }, color });
  }
});

const client = await connectLocal(server);
const scene = new Scene();
const camera = new OrthographicCamera(0, SIDE, SIDE, 0);
const renderer = new WebGLRenderer();
renderer.setSize(SIDE, SIDE);
mirrorInstanced(client, Tile, scene, new BoxGeometry(), new MeshBasicMaterial(), { color: (tile) => tile.color });

window.lay = (count, color) => client.send(Lay, { count, color });

/** Draws a frame, in which a tile is one pixel, and counts the pixels of each colour. */
window.countPixels = () => {
  client.frame();
  renderer.render(scene, camera);
  const gl = renderer.getContext();
  const rgba = new Uint8Array(4 * SIDE * SIDE);
  gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, rgba);
  const counts = {};
  for (let at = 0; at < rgba.length; at += 4) {
    const rgb = rgba.subarray(at, at + 3).join();
    counts[rgb] = (counts[rgb] ?? 0) + 1;
  }
  return counts;
};
