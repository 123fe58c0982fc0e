import { command, defineGame, entity, event, mirroredSet, place, request, singleton, t, tileGrid } from "wildwire";
import { splitWorld, zoneMap } from "wildwire/cluster";
import { simulateZones, type ZoneSimulationOptions } from "./zones.ts";

export const Den = entity({ position: t.position() }, { persistent: true });
export const Wolf = entity(
  {
    position: t.position(),
    health: t.int({ min: 0, max: 1000 }).default(100),
    tricks: t.list(t.string({ maxLength: 12 }), { maxLength: 8 }),
    den: t.ref(Den),
    prey: t.ref(),
    scent: t.int({ min: 0, max: 99 }).within(10),
    mood: t.int({ min: 0, max: 99 }).serverOnly(),
  },
  { persistent: true, hitShapes: { body: { radius: 0.5 } } },
);
export const Player = entity({ position: t.position(), gold: t.int({ min: 0, max: 999 }).ownerOnly() });
export const Collar = entity({ tag: t.int({ min: 0, max: 99 }) }, { relevancy: "as-owner" });
export const Diary = entity({ pages: t.int({ min: 0, max: 99 }) }, { relevancy: "owner-only" });
export const Beacon = entity({ position: t.position(), lit: t.bool() }, { relevancy: "always" });
export const Gate = entity({ position: t.position(), open: t.bool() }, { persistent: true });
export const Scroll = entity({ position: t.position(), text: t.bytes({ maxLength: 100_000 }) });
export const Clock = singleton({ hour: t.int({ min: 0, max: 23 }) });
export const Pet = command({ wolf: t.ref(Wolf) });
export const Aim = command({ wolf: t.ref(Wolf) }, { forward: false });
export const Feed = request({ wolf: t.ref(Wolf) }, { reply: { wolf: t.ref(Wolf) }, errors: ["full"] });
export const Howl = event({ source: t.ref(), pitch: t.int({ min: 0, max: 999 }).default(0) });
export const Marks = mirroredSet(t.int({ min: 0, max: 99_999 }), t.int({ min: 0, max: 99 }), { persistent: true });
export const Laws = mirroredSet(t.string({ maxLength: 12 }), t.bool());

export const game = defineGame({
  entities: { Den, Wolf, Player, Collar, Diary, Beacon, Gate, Scroll },
  singletons: { Clock },
  commands: { Pet, Aim, Feed },
  events: { Howl },
  mirroredSets: { Marks, Laws },
  level: [place(Gate, [{ position: at(-20, 30) }, { position: at(900, 30) }])],
});

export const grid = tileGrid({ sizeMetres: 64, reachMetres: 1024 });

export function at(x: number, z = 0) {
  return { x, y: 0, z };
}

type Options = Partial<ZoneSimulationOptions>;

function linked(map: ZoneSimulationOptions["map"], options: Options) {
  const net = simulateZones(game, { map, ...options });
  net.run(1);
  return net;
}

const strip = (column: number, columns: number) => [{ column, row: -16, columns, rows: 32 }];

/** West and east of x = 0. */
export const halves = (options: Options = {}) =>
  linked(zoneMap(grid, { west: strip(-16, 16), east: strip(0, 16) }), options);

/** Four zones that meet at the origin. */
export const quarters = (options: Options = {}) => linked(splitWorld(grid, 2, 2), options);

/** Four zones in a row, with borders at x = -512, 0 and 512. Only the first links b with d. */
export const row = (options: Options = {}) =>
  linked(zoneMap(grid, { a: strip(-16, 8), b: strip(-8, 8), c: strip(0, 8), d: strip(8, 8) }), options);

export const ROUGH = { roundTripMs: 20, jitterMs: 30, loss: 0.15, duplication: 0.1, reordering: 0.1 };
