// Traders who cross borders, and move numbered items between their bags and chests that stand along those.

import {
  control,
  defineGame,
  drive,
  type Entity,
  entity,
  place,
  predicted,
  request,
  type Server,
  type Step,
  t,
  tileGrid,
  zoned,
} from "wildwire";
import { splitWorld } from "wildwire/cluster";
import type { Save } from "wildwire/saves";

export const METRES_PER_SECOND = 9;
export const ITEMS_PER_CHEST = 8;
const STALLS_PER_BORDER = 25;
const STALL_SPACING_METRES = 38;

export const map = splitWorld(tileGrid({ reachMetres: 1024 }), 2, 2);

/** Places on the four borders, taken in turn. Traders pace across each, along x or along z. */
export const STALLS = Array.from({ length: 4 * STALLS_PER_BORDER }, (_, i) => {
  const along = (i % 2 === 0 ? 1 : -1) * (60 + STALL_SPACING_METRES * (i >> 2));
  return i % 4 < 2 ? { x: 0, z: along, axis: "x" as const } : { x: along, z: 0, axis: "z" as const };
});

const items = t.list(t.int({ min: 0 }), { maxLength: 64 });
export const Trader = entity(
  { position: t.position(), zone: t.string().ownerOnly().transient(), bag: items.ownerOnly() },
  { persistent: true },
);
export const Chest = entity({ position: t.position(), stall: t.int(), items: items.within(30) }, { persistent: true });
const axis = t.int({ min: -1, max: 1 });
export const Walk = control(Trader, { input: { x: axis, z: axis }, predicts: ["position"] });
export const Trade = request({ chest: t.ref(Chest), isTaking: t.bool() }, { forward: false, errors: ["unseen"] });

export const CHESTS = STALLS.map(({ x, z, axis }, stall) => ({
  stall,
  position: { x, y: 0, z, [axis]: stall % 8 < 4 ? 6 : -6 },
}));
export const game = defineGame(
  { entities: { Trader, Chest }, commands: { Trade }, level: [place(Chest, CHESTS)] },
  predicted({ Walk }),
  zoned(),
);

export const walk: Step<typeof Walk> = ({ position }, { x, z }, seconds) => {
  position.x += METRES_PER_SECOND * x * seconds;
  position.z += METRES_PER_SECOND * z * seconds;
};

/** A trader's name is the number of its stall. */
export function setUp(server: Server, save: Save): void {
  const walkers = drive(server, Walk, walk);
  const traderOf = (peer: Server["peers"][number]): Entity<typeof Trader> | undefined =>
    server.ownedBy(peer, Trader).at(0);
  for (const chest of save.isNew ? server.query(Chest) : [])
    for (let i = 0; i < ITEMS_PER_CHEST; i++) chest.items.push(chest.stall * ITEMS_PER_CHEST + i);

  server.onJoin((peer) => {
    const { x, z, axis } = STALLS[Number(peer.name) % STALLS.length];
    const trader = traderOf(peer) ?? server.spawn(Trader, { position: { x, y: 0, z, [axis]: -6 } }, { owner: peer });
    peer.viewTarget = trader;
    walkers.give(peer, trader);
  });
  server.onArrive((peer) => {
    const trader = traderOf(peer);
    if (trader !== undefined) trader.zone = server.zone ?? "";
  });
  server.onRequest(Trade, async (peer, { chest, isTaking }) => {
    const trader = traderOf(peer);
    if (chest === undefined || trader === undefined) return "unseen";
    const exchange = (): void => {
      const [from, to] = isTaking ? [chest.items, trader.bag] : [trader.bag, chest.items];
      if (from.length > 0) to.push(...from.splice(0, 1));
    };
    return server.transfer([trader, chest], exchange).then(
      () => ({}),
      () => "unseen" as const,
    );
  });
}
