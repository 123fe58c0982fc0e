import { command, entity, event, type GameDefinitions, t } from "wildwire";
import { Items, Stack, uid } from "./items.ts";
import { position, VIEW_METRES, yaw } from "./space.ts";

export const MAX_NAME_LENGTH = 24;
export const BAG_SLOTS = 8;

export const Player = entity(
  {
    position,
    yaw,
    name: t.string({ maxLength: MAX_NAME_LENGTH }),
    hue: t.int({ min: 0, max: 359 }),
    bag: t.list(Stack, { maxLength: BAG_SLOTS }).ownerOnly(),
    /** The stack of the bag that is in hand. */
    handUid: t.optional(uid).ownerOnly(),
    coins: t.int({ min: 0 }).default(50).ownerOnly(),
  },
  { cullDistance: VIEW_METRES },
);

/** A tool in a player's hand: all that others get to see of a bag. It never shows without its holder. */
export const Tool = entity({ position, item: t.row(Items), holder: t.ref(Player) }, { relevancy: "as-owner" });

/** The keys that are held, and where the camera faces. Each replaces the last, so a lost one is not sent again. */
export const Move = command(
  { forward: t.int({ min: -1, max: 1 }), right: t.int({ min: -1, max: 1 }), sprint: t.bool(), yaw },
  { reliable: false, maxPerSecond: 60 },
);

/** The options of a command that a player gives by pressing a key. */
export const KEY_PRESS = { maxPerSecond: 20 };

/** Takes a stack of the bag in hand, or empties the hand. */
export const Hold = command({ uid: t.optional(uid) }, KEY_PRESS);

export const Refused = event({ reason: t.string() });

export const players: GameDefinitions = { entities: { Player, Tool }, commands: { Move, Hold }, events: { Refused } };
