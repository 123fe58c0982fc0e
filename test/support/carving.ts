import { Scene } from "three";
import { CellBits } from "wildwire/destruction";
import { mirrorDestructible } from "wildwire/three";

const UNMOVED = { position: { x: 0, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } };

/** Draws one destructible whose cells the test removes itself, so that any state at all can be drawn. */
export function carving(grid, model, options = {}, scene = new Scene()) {
  const type = { grid };
  const sight = { role: "standing", type, entity: {}, grid, cells: grid, pose: () => UNMOVED };
  let [frame, handlers] = [];
  const client = {
    game: { outline: () => ({ name: "Wall" }) },
    onFrame(callback) {
      frame = callback;
      return () => {};
    },
  };
  function watch(given) {
    handlers = given;
    handlers.add(sight);
    return () => {};
  }
  const mirror = mirrorDestructible({ client, watch }, type, scene, model, options);

  return {
    scene,
    sight,
    mirror,
    frame: () => frame(),
    /** Removes the cells whose centres lie in a sphere. */
    carve([x, y, z], radius) {
      if (sight.cells === grid) sight.cells = new CellBits(grid.bounds, grid.words.slice());
      const { origin, cellMetres, size, wordsPerRow } = grid;
      const centre = [x - origin.x, y - origin.y, z - origin.z].map((metres) => metres / cellMetres - 0.5);
      const reach = radius / cellMetres;
      const [x0, y0, z0] = centre.map((at) => Math.max(0, Math.ceil(at - reach)));
      const [x1, y1, z1] = centre.map((at, axis) => Math.min(size["xyz"[axis]], Math.floor(at + reach) + 1));
      for (let j = y0; j < y1; j++)
        for (let k = z0; k < z1; k++)
          for (let i = x0; i < x1; i++)
            if (Math.hypot(i - centre[0], j - centre[1], k - centre[2]) <= reach)
              sight.cells.words[(j * size.z + k) * wordsPerRow + (i >> 5)] &= ~(1 << i);
      handlers.change(sight, { min: { x: x0, y: y0, z: z0 }, max: { x: x1, y: y1, z: z1 } });
    },
    settle() {
      do frame();
      while (!mirror.isSettled);
    },
  };
}
