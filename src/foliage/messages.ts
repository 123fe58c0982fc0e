// What a foliage sends and saves. The sets have a section for each tile, and an instance's index as the key.

import { command, event, type GameDefinitions, mirroredSet, struct, t } from "../index.ts";
import { indexField, MAX_PER_TILE, tileField, wordField } from "./entity.ts";
import { recordField } from "./respawn/record.ts";

export const MAX_TARGETS = 16;
/** In `gone`, this key holds the tile's checksum. It is listed first, and so is removed first. */
export const CHECKSUM_KEY = MAX_PER_TILE;

export const REFUSALS = [
  "gone",
  "unseen",
  "too-far",
  "no-line-of-sight",
  "too-fast",
  "too-many",
  "no-tool",
  "not-usable",
] as const;
/** Why the server would not count a hit, or let something be gathered. */
export type FoliageRefusal = (typeof REFUSALS)[number];

const address = { tile: tileField, index: indexField };
const SAVED = { subscribers: "chosen", persistent: true } as const;

function defineMessages() {
  return {
    swing: command(
      { targets: t.list(struct({ ...address, point: t.vector() }), { maxLength: MAX_TARGETS }) },
      { maxPerSecond: 60 },
    ),
    use: command({ ...address, action: t.enum(["aim", "gather"]) }, { maxPerSecond: 60 }),
    /** Asks whether an instance that the client has known to be gone since `stamp` still is. */
    doubt: command({ ...address, stamp: wordField }, { maxPerSecond: 60 }),
    /** The answer if it is not: `stamp` is the doubt's, and `now` the tile's latest. */
    stands: event({ ...address, stamp: wordField, now: wordField }),
    /** Tells a hitter ahead of the set, since an entity that falls to its first hit is never seen. */
    felled: event({ ...address, stamp: wordField }),
    refused: event({ ...address, reason: t.enum(REFUSALS) }),
    struck: event({ ...address, point: t.vector() }, { reliable: false }),
    /** The stamp of each felling, for the tiles that clients are near. */
    gone: mirroredSet(indexField, wordField, { subscribers: "chosen", local: true }),
    respawns: mirroredSet(indexField, recordField, SAVED),
    damage: mirroredSet(indexField, t.float64(), SAVED),
    /** Under `CHECKSUM_KEY`: the checksum of each tile that has saved records. */
    checksums: mirroredSet(indexField, wordField, SAVED),
  };
}

export type Messages = ReturnType<typeof defineMessages>;

/** A foliage's messages, and the same under the names that the game knows them by. */
export function messagesOf(name: string): { messages: Messages; definitions: GameDefinitions } {
  const messages = defineMessages();
  const { swing, use, doubt, stands, felled, refused, struck, gone, respawns, damage, checksums } = messages;
  const named = <Group extends object>(group: Group): Record<string, Group[keyof Group]> =>
    Object.fromEntries(Object.entries(group).map(([key, value]) => [name + key, value]));
  const definitions: GameDefinitions = {
    commands: named({ Swing: swing, Use: use, Doubt: doubt }),
    events: named({ Stands: stands, Felled: felled, Refused: refused, Struck: struck }),
    mirroredSets: named({ Gone: gone, Respawns: respawns, Damage: damage, Checksums: checksums }),
  };
  return { messages, definitions };
}
