import {
  type ClientEntity,
  type ClientState,
  type Entity,
  type EntityDefinition,
  type EntityOptions,
  entity,
  type State,
  struct,
  t,
} from "../index.ts";

/** Instances stand on a lattice this fine, which every machine's floats hold exactly. */
export const STEPS_PER_METRE = 1024;
export const MAX_REACH_METRES = 1_000_000;
/** The most instances in one tile. The index after the last is kept for the tile's checksum. */
export const MAX_PER_TILE = 65_535;

export const tileField = t.int({ min: 0, max: 2 ** 30 - 1 });
export const indexField = t.int({ min: 0, max: MAX_PER_TILE });
export const wordField = t.int({ min: 0, max: 2 ** 32 - 1 });

const FIELDS = {
  position: t.position({ min: -MAX_REACH_METRES, max: MAX_REACH_METRES, precision: 1 / STEPS_PER_METRE }),
  rotation: t.quaternion({ precision: 2 ** -15 }),
  scale: t.vector(),
  health: t.float({ min: 0, max: 1e9, clamp: true }),
  /** Which instance it is. `stamp` orders it among the swaps and fellings of its tile. */
  origin: struct({ tile: tileField, index: indexField, stamp: wordField }),
};

export type FoliageFields = typeof FIELDS;
/** An entity type from `foliageEntity`. */
export type FoliageEntityDefinition = EntityDefinition<FoliageFields>;
/** An entity of any type from `foliageEntity`. `is(Type)` gives the game's own fields. */
export type FoliageEntity = Entity & State<FoliageEntityDefinition>;
/** The same on a client. */
export type FoliageClientEntity = ClientEntity & ClientState<FoliageEntityDefinition>;

/** An entity type that instances can become: `position`, `rotation`, `scale`, `health` and `origin`, with these fields. */
export function foliageEntity<Fields extends object>(
  fields: Fields,
  options: Omit<EntityOptions, "persistent"> = {},
): EntityDefinition<Fields & FoliageFields> {
  const taken = Object.keys(FIELDS).find((name) => name in fields);
  if (taken !== undefined) throw new TypeError(`foliageEntity: it has a field called ${taken} already`);
  // Copied without being read, since a getter may name a definition that comes later.
  const all = Object.defineProperties({ ...FIELDS }, Object.getOwnPropertyDescriptors(fields));
  return entity(all as Fields & FoliageFields, { ...options, persistent: false });
}

export function isFoliageEntity(definition: EntityDefinition | undefined): boolean {
  return (definition?.fields as Partial<FoliageFields> | undefined)?.origin === FIELDS.origin;
}
