import { createServer, defineGame, t, tileGrid } from "wildwire";
import { createFoliageServer, foliage, foliageEntity, scatter } from "wildwire/foliage";
import { typeOf } from "./expect.ts";

const Tree = foliageEntity({ isBurning: t.bool() });
const collider = { radius: 0.3, height: 5 };
const kinds = { pine: { collider, health: 30, entity: Tree, wood: 3 }, fern: { wood: 0 } };
const Forest = foliage({ grid: tileGrid(), kinds, placement: scatter({ kinds: { pine: 0.5 } }) });

typeOf(Forest.kinds[0].name).is<"pine" | "fern">();
typeOf(Forest.kinds[0].wood).is<number>();

// @ts-expect-error There is no such kind.
foliage({ grid: tileGrid(), kinds, placement: scatter({ kinds: { oak: 0.5 } }) });
// @ts-expect-error Nor can a function name one.
foliage({ grid: tileGrid(), kinds, placement: scatter({ kinds: (x) => (x > 0 ? "oak" : undefined) }) });

const server = createServer(defineGame({ entities: { Tree } }, Forest.definitions));
const forest = createFoliageServer(server, Forest, { tool: { damage: ({ kind }) => kind.wood } });
server.onSpawn(Tree, (tree) => forest.instanceOf(tree)?.kind.wood);
forest.onHit(({ entity }) => {
  if (entity.is(Tree)) entity.isBurning = true;
});

const Rocks = foliage({ grid: tileGrid(), kinds: { rock: { collider } }, placement: scatter({ kinds: { rock: 1 } }) });
typeOf(Rocks.kinds[0].collider.radius).is<number>();
typeOf(Rocks.kinds[0].health).is<number | undefined>();
// @ts-expect-error A fern has no collider.
Forest.kinds[0].collider.radius;
