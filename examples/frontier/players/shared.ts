import { command, control, entity, event, type GameDefinitions, t } from "wildwire";
import { combat } from "../combat/rules.ts";
import { Items, Stack, uid } from "../items/shared.ts";
import { position, VIEW_METRES, yaw } from "../land/space.ts";

export const MAX_NAME_LENGTH = 24;
export const BAG_SLOTS = 9;

export const Player = entity(
  {
    position,
    yaw,
    velocity: t.vector().predictingOnly().transient(),
    grounded: t.bool().predictingOnly().transient(),
    name: t.string({ maxLength: MAX_NAME_LENGTH }),
    hue: t.int({ min: 0, max: 359 }),
    bag: t.list(Stack, { maxLength: BAG_SLOTS }).ownerOnly(),
    /** The stack of the bag that is in hand. */
    handUid: t.optional(uid).ownerOnly(),
    coins: t.int({ min: 0 }).default(50).ownerOnly(),
    ...combat.fields({ tags: ["Character.Player"] }),
  },
  {
    cullDistance: VIEW_METRES,
    persistent: true,
    hitShapes: { body: { radius: 0.4, from: { x: 0, y: 0.4, z: 0 }, to: { x: 0, y: 1.4, z: 0 } } },
  },
);

/** A tool in a player's hand: all that others get to see of a bag. It never shows without its holder. */
export const Tool = entity({ position, item: t.row(Items), holder: t.ref(Player) }, { relevancy: "as-owner" });

const direction = t.int({ min: -1, max: 1 });

/** The keys that are held, and where the camera faces. */
export const Walk = control(Player, {
  input: { forward: direction, right: direction, sprint: t.bool(), jump: t.bool(), yaw },
  predicts: ["position", "yaw", "velocity", "grounded"],
});

/** The options of a command that a player gives by pressing a key. It is handled in the player's own zone. */
export const KEY_PRESS = { maxPerSecond: 20, forward: false };

/** Takes a stack of the bag in hand, or empties the hand. */
export const Hold = command({ uid: t.optional(uid) }, KEY_PRESS);

/** Eats one of the berries in hand, which heals. */
export const Eat = command({}, KEY_PRESS);

export const Refused = event({ reason: t.string() });

export const players: GameDefinitions = { entities: { Player, Tool }, commands: { Hold, Eat }, events: { Refused } };
