import { type GameDefinitions, mirroredSet, struct, t } from "../../index.ts";
import type { Transform } from "../instance.ts";
import { MAX_NAME_LENGTH } from "../kinds.ts";

/** What is left of something that was destroyed. */
export interface RespawnRecord extends Transform {
  /** An instance's id, or a number that the respawner gave an entity. */
  readonly id: number;
  readonly kind: string;
  readonly tag: string;
  /** The game time at which it was destroyed. */
  readonly time: number;
  /** How long its kind waits. This is not saved, so a changed rule holds for older records too. */
  readonly seconds: number;
}

const text = t.string({ maxLength: MAX_NAME_LENGTH });

/** A record as it is kept. Its id is its key. */
export const recordField = struct({
  kind: text,
  tag: text,
  position: t.vector(),
  rotation: t.quaternion({ precision: 2 ** -15 }),
  scale: t.vector(),
  time: t.float64(),
});

export const MAX_ENTITY_RECORD_ID = 2 ** 32 - 1;

export const EntityRespawns = mirroredSet(t.int({ min: 0, max: MAX_ENTITY_RECORD_ID }), recordField, {
  subscribers: "chosen",
  persistent: true,
  local: true,
});

/** Give this to `defineGame` to respawn entities in a game with no foliage. A foliage's definitions include it. */
export const respawning: GameDefinitions = { mirroredSets: { EntityRespawns } };
