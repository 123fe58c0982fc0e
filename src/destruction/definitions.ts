import { setting, show } from "../core/errors.ts";
import {
  command,
  type EntityDefinition,
  type EntityOptions,
  entity,
  event,
  type GameDefinitions,
  mirroredSet,
  stream,
  t,
  type Vec3,
} from "../index.ts";
import type { Pose } from "../physics/index.ts";
import { MAX_CHUNK_CELLS } from "./boxes.ts";
import { CellGrid } from "./grid.ts";
import { mix } from "./rows.ts";

/** Powers of two, so that the server can round a pose to exactly what clients read. */
export const POSITION_STEPS = 2 ** 10;
export const ROTATION_STEPS = 2 ** 20;
export const WORLD_METRES = 500_000;
/** Strength and toughness count in these parts of 1. */
export const STRENGTH_STEPS = 64;
const MAX_TOUGHNESS = 10_000;
export const MAX_CHANGE_BYTES = 1024;
export const MAX_PIECES_PER_EVENT = 15;
export const MAX_OPEN_FETCHES = 64;
export const MAX_SAVED_BYTES = 1024;
/** Four bits find 15 drifts in 16 at each change, and `damageChecksum` finds the rest. */
export const MAX_CHECK = 15;
export const TICKETS = 2 ** 16;

function ownFields(signature: string) {
  return {
    position: t.position({ min: -WORLD_METRES, max: WORLD_METRES, precision: 1 / POSITION_STEPS }),
    rotation: t.quaternion({ precision: 1 / ROTATION_STEPS }),
    /** It takes no bits. Its one name is compared in the handshake, which refuses a client with other cells. */
    cellGrid: t.enum([signature]).transient(),
    /** Of the cells when they were first damaged or last at rest, and 0 for none. */
    damageChecksum: t.int().transient(),
    /** The section of saved damage, or 0. */
    damageKey: t.int({ min: 0 }).serverOnly(),
  };
}

export type DestructibleFields = ReturnType<typeof ownFields>;

export interface DestructibleOptions<Fields extends object = object> extends EntityOptions {
  /** Fields of the game's own, beside `position` and `rotation`. */
  readonly fields?: Fields;
  /** By material name; the default is 1. A hit reaches `strength / toughness` as far into one that is tougher than it is strong. */
  readonly toughness?: Readonly<Record<string, number>>;
  /**
   * What holds it up: its lowest cells (the default), all of them, so that nothing falls, or those for whose centre a function
   * says so, given in metres from the entity's position. A part that starts with no anchor is held by its own lowest cells.
   */
  readonly anchors?: "bottom" | "all" | ((centre: Readonly<Vec3>) => boolean);
  /** Makes it a moving platform, or a part of one. It must depend only on the server time and on fields that do not change. */
  poseAt?(time: number, entity: PlainValues<Fields>): Pose;
  /** What is cut off breaks into blocks of at most this many cells a side, from 4 to 32 (default 32). */
  readonly pieceCells?: number;
  /** For the mass of debris, in kilograms a cubic metre (default 1,000). */
  readonly density?: number;
}

type PlainValues<Fields> = {
  readonly [Name in keyof Fields]: Fields[Name] extends { readonly value: infer Value } ? Value : unknown;
};

/** An entity type whose entities are made of cells. */
export interface Destructible<Fields = unknown> extends EntityDefinition<DestructibleFields & Fields> {
  readonly grid: CellGrid;
  /** @internal */
  readonly rules: Rules;
}

export interface Rules {
  /** For each material, in `STRENGTH_STEPS`. */
  readonly toughness: readonly number[];
  readonly anchors: NonNullable<DestructibleOptions["anchors"]>;
  readonly poseAt: ((time: number, entity: never) => Pose) | undefined;
  readonly pieceCells: number;
  readonly density: number;
  readonly cellCount: number;
}

function toughnessOf({ materialNames }: CellGrid, given: Readonly<Record<string, number>>): number[] {
  for (const name of Object.keys(given)) {
    if (!materialNames.includes(name))
      throw new RangeError(
        `toughness: the grid has no material ${show(name)}, only ${materialNames.map(show).join(", ")}`,
      );
  }
  return materialNames.map((name) => {
    const toughness = Object.hasOwn(given, name) ? given[name] : undefined;
    if (toughness === Infinity) return toughness;
    return Math.round(setting(`toughness.${name}`, toughness, 1, 1 / STRENGTH_STEPS, MAX_TOUGHNESS) * STRENGTH_STEPS);
  });
}

/** Defines an entity type that is made of a grid's cells. It is saved, unless `persistent` is `false`. */
export function destructible<Fields extends object = Record<never, never>>(
  grid: CellGrid,
  options: DestructibleOptions<Fields> = {},
): Destructible<Fields> {
  if (!(grid instanceof CellGrid))
    throw new TypeError(`destructible: expected a grid, such as solidGrid gives, not ${show(grid)}`);
  const { fields, toughness = {}, anchors = "bottom", poseAt, pieceCells, density, ...entityOptions } = options;
  if (anchors !== "bottom" && anchors !== "all" && typeof anchors !== "function")
    throw new TypeError(`anchors: expected "bottom", "all" or a function, not ${show(anchors)}`);
  const rules: Rules = {
    toughness: toughnessOf(grid, toughness),
    anchors,
    poseAt,
    pieceCells: Math.floor(setting("pieceCells", pieceCells, MAX_CHUNK_CELLS, 4, MAX_CHUNK_CELLS)),
    density: setting("density", density, 1000, 1, 100_000),
    cellCount: grid.count,
  };
  if (rules.cellCount === 0) throw new RangeError("destructible: the grid has no live cells");
  const hex = (hash: number): string => (hash >>> 0).toString(16);
  const rulesHash = [grid.materialHash, rules.pieceCells, ...rules.toughness].reduce(mix, 1);
  const own = ownFields(`cells ${hex(grid.hash)}, materials and rules ${hex(rulesHash)}`);
  const taken = Object.keys(fields ?? {}).find((name) => Object.hasOwn(own, name));
  if (taken) throw new TypeError(`fields.${taken}: every destructible has this field already`);
  // Descriptors, so that a getter that names its own type is not called yet.
  const all = Object.defineProperties(own, Object.getOwnPropertyDescriptors(fields ?? {})) as DestructibleFields &
    Fields;
  return { ...entity(all, { persistent: true, ...entityOptions }), grid, rules };
}

/** A large piece that has broken off. It is owned by what it broke from, and seen by those who see that. */
export const Debris = entity(
  {
    position: t.position({ min: -WORLD_METRES, max: WORLD_METRES, precision: 0.02, clamp: true }),
    rotation: t.quaternion({ precision: 0.008 }),
  },
  { relevancy: "as-owner", updatesPerSecond: 7.5 },
);

const ticket = t.int({ min: 0, max: TICKETS - 1 });

/** What happened to one destructible, in order. `check` is of its cells afterwards. */
export const CellChanges = event({
  target: t.ref(),
  changes: t.bytes({ maxLength: MAX_CHANGE_BYTES }),
  pieces: t.optional(t.list(t.ref(Debris), { maxLength: MAX_PIECES_PER_EVENT })),
  check: t.int({ min: 0, max: MAX_CHECK }),
});
export const FetchCells = command({ target: t.ref(), ticket }, { forward: false });
/** Marks the place among the changes at which a snapshot was taken. Without `parts`, it is refused. `target` is for playbacks. */
export const CellsComing = event({ target: t.ref(), ticket, parts: t.optional(t.int({ min: 0, max: 0xffff })) });
export const CellSnapshot = stream(
  { ticket, brick: t.int({ min: 0, max: 0xffff }), bytes: t.bytes({ maxLength: 16_384 }) },
  { maxOpen: MAX_OPEN_FETCHES },
);
/** A section for each damaged destructible. Nobody subscribes. */
export const SavedDamage = mirroredSet(t.int({ min: -1, max: 2 ** 20 }), t.bytes({ maxLength: MAX_SAVED_BYTES }), {
  subscribers: "chosen",
  persistent: true,
  local: true,
  sectionField: "damageKey",
});

export type DestructibleTypes = Readonly<Record<string, Destructible>>;

/** All of a game's destructible types with the messages that they need, as an argument for `defineGame`. */
export function destructibles(types: DestructibleTypes): GameDefinitions {
  return {
    entities: { ...types, Debris },
    events: { CellChanges, CellsComing },
    commands: { FetchCells },
    streams: { CellSnapshot },
    mirroredSets: { SavedDamage },
  };
}
