import { setting, within } from "../core/errors.ts";
import { type Table, t, table } from "../index.ts";
import { type FoliageEntityDefinition, isFoliageEntity } from "./entity.ts";

/** A capsule that stands on an instance's origin, before scaling. Its lower end is rounded off below the ground. */
export interface FoliageCollider {
  readonly radius: number;
  readonly height: number;
}

/** One row of the table of kinds. A game may add columns of its own. */
export interface KindOptions {
  /** The name of its mesh, in a glTF scene and for drawing (default: the kind's name). */
  readonly mesh?: string;
  /** The name of the mesh that shows its stand-in and its entity (default: `mesh`). */
  readonly standIn?: string;
  /** What looks, hits and characters meet. Without one it is only for show. */
  readonly collider?: FoliageCollider;
  /** Whether it stops characters and sight (default: unless it is gatherable). */
  readonly blocks?: boolean;
  /** Without it, it cannot be hit (default 1 for a gatherable). */
  readonly health?: number;
  /** What it becomes, from `foliageEntity` (default: a type with no fields of the game's). */
  readonly entity?: FoliageEntityDefinition;
  /** Whether it becomes an entity when a player aims at it, and can be picked by hand (default `false`). */
  readonly gatherable?: boolean;
  /** Whether it forgets its damage on going back to data (default `false`). */
  readonly heals?: boolean;
  /** How long after being felled it respawns, in game time (default 600). `Infinity` is never. */
  readonly respawnSeconds?: number;
  /** For respawn conditions, such as `"Tree.Pine"` (default: the kind's name). */
  readonly tag?: string;
}

/** A kind with its defaults filled in. */
export interface FoliageKind extends Required<Omit<KindOptions, "collider" | "health">> {
  readonly name: string;
  readonly collider?: FoliageCollider;
  readonly health?: number;
}

export const MAX_NAME_LENGTH = 64;
const MAX_KINDS = 4096;

export function checkedName(path: string, name: string): string {
  if (typeof name === "string" && name.length > 0 && name.length <= MAX_NAME_LENGTH) return name;
  throw new RangeError(`${path}: expected text of 1 to ${MAX_NAME_LENGTH} characters`);
}

function checkedKind(path: string, name: string, given: KindOptions, plain: FoliageEntityDefinition): FoliageKind {
  const { mesh = name, collider, gatherable = false, health = gatherable ? 1 : undefined, entity = plain } = given;
  if (collider !== undefined) {
    within(`${path}.collider.radius`, collider.radius, 0.01, 1000);
    within(`${path}.collider.height`, collider.height, collider.radius, 1000);
  }
  if (health !== undefined) {
    within(`${path}.health`, health, 0.001, 1e9);
    if (collider === undefined)
      throw new TypeError(`${path}: to be hit or gathered it needs a collider, such as { radius: 0.3, height: 4 }`);
  }
  if (!isFoliageEntity(entity)) throw new TypeError(`${path}.entity: define it with foliageEntity()`);
  return Object.freeze({
    ...given,
    name: checkedName(path, name),
    mesh,
    standIn: given.standIn ?? mesh,
    blocks: collider !== undefined && (given.blocks ?? !gatherable),
    health,
    entity,
    gatherable,
    heals: given.heals ?? false,
    respawnSeconds: setting(`${path}.respawnSeconds`, given.respawnSeconds, 600, 0, Infinity),
    tag: checkedName(`${path}.tag`, given.tag ?? name),
  });
}

/** In the order of their names, so that reordering the table moves nothing. */
export function checkedKinds(
  path: string,
  given: Readonly<Record<string, KindOptions>>,
  plain: FoliageEntityDefinition,
): FoliageKind[] {
  const names = Object.keys(given ?? {}).sort();
  if (names.length === 0 || names.length > MAX_KINDS) throw new RangeError(`${path}: give 1 to ${MAX_KINDS} kinds`);
  return names.map((name) => checkedKind(`${path}.${name}`, name, given[name], plain));
}

/** What both sides must agree on, as a table for the handshake to compare. */
export function kindsTable(kinds: readonly FoliageKind[]): Table {
  const number = t.float64().default(0);
  const rows = kinds.map(({ name, collider, health, blocks, gatherable }) => [
    name,
    { radius: collider?.radius, height: collider?.height, health, blocks, gatherable },
  ]);
  return table(
    { radius: number, height: number, health: number, blocks: t.bool(), gatherable: t.bool() },
    Object.fromEntries(rows),
  );
}
