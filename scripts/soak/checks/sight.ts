// Who may see what in Frontier, written out from the manual. It asks the server nothing but owners and places.

import type { Entity, EntityDefinition, Peer } from "wildwire";
import { game } from "../../../examples/frontier/game.ts";
import { type Located, metresBetween } from "../../../examples/frontier/land/space.ts";
import type { Player } from "../../../examples/frontier/players/shared.ts";

/** `undefined` where either is right, as just beyond a distance. */
export type Verdict = boolean | undefined;
export type Viewer = Entity<typeof Player>;
type Rule = (entity: Entity, viewer: Viewer) => Verdict;

interface Rules {
  readonly entity: Rule;
  /** Those that are not listed go with the entity. */
  readonly fields?: Readonly<Record<string, Rule>>;
  /** It is part of the level, so it stays when it is out of range, as it last was. */
  readonly isPlaced?: boolean;
}

const HYSTERESIS = 1.1;
/** Places are known to a centimetre. */
const SLACK_METRES = 0.05;

function within(metres: number): Rule {
  return (entity, viewer) => {
    const distance = metresBetween(entity as Entity & Located, viewer);
    return distance < metres - SLACK_METRES ? true : distance > HYSTERESIS * metres + SLACK_METRES ? false : undefined;
  };
}

function peerBehind(owner: Entity | Peer | undefined): Peer | undefined {
  return owner !== undefined && "is" in owner ? peerBehind(owner.owner) : owner;
}

const never: Rule = () => false;
const owned: Rule = (entity, viewer) => peerBehind(entity) === viewer.owner;
const inView: Rule = (entity, viewer) => owned(entity, viewer) || (!entity.net.hidden && within(150)(entity, viewer));
const withOwner: Rule = (entity, viewer) => inView(entity.owner as Entity, viewer);
const withWiringTool: Rule = (entity, viewer) =>
  viewer.bag.some(({ uid, item }) => uid === viewer.handUid && item.name === "wiringTool") &&
  within(25)(entity, viewer);

const ownerOnly = (names: string): Record<string, Rule> =>
  Object.fromEntries(names.split(" ").map((name) => [name, owned]));

const FIGHTER = {
  ...ownerOnly("abilityTags abilityLevels abilityCooldowns abilityEffects abilityAck"),
  ...ownerOnly("manaAttribute mightAttribute paceAttribute"),
  ...ownerOnly("healthAttributeBase maxHealthAttributeBase manaAttributeBase mightAttributeBase paceAttributeBase"),
  abilityAmounts: never,
};
const PLAIN = { entity: inView };
const WALL = { entity: inView, fields: { damageKey: never } };

const RULES: Readonly<Record<string, Rules>> = {
  Player: { entity: inView, fields: { ...FIGHTER, ...ownerOnly("velocity grounded bag handUid coins") } },
  Creature: { entity: inView, fields: FIGHTER },
  Wolf: { entity: inView, fields: FIGHTER },
  Boss: { entity: () => true, fields: FIGHTER },
  Tool: { entity: withOwner },
  Debris: { entity: withOwner },
  Waypoint: { entity: owned },
  Journal: { entity: owned },
  Chest: { entity: inView, isPlaced: true, fields: { contents: within(10) } },
  Farm: { entity: inView, isPlaced: true, fields: { crops: within(10) } },
  Shop: { entity: inView, isPlaced: true, fields: { stock: within(50), coins: never } },
  Pole: { entity: inView, isPlaced: true, fields: { wires: withWiringTool } },
  Hut: { entity: inView, fields: { builder: never } },
  ...{ Worker: PLAIN, Crate: PLAIN, Grenade: PLAIN, ForestEntity: PLAIN },
  ...{ Rampart: WALL, Ruin: WALL, Gate: WALL, Tower: WALL, Bulwark: WALL },
};

export interface TypeRules extends Rules {
  readonly name: string;
  readonly definition: EntityDefinition;
}

/** Every entity type of the game. */
export const TYPES: readonly TypeRules[] = game.entityTypes.map(({ name, definition }) => {
  if (RULES[name] === undefined) throw new Error(`${name}: the soak needs to be told who may see it`);
  const stray = Object.keys(RULES[name].fields ?? {}).find((field) => !(field in (definition.fields as object)));
  if (stray !== undefined) throw new Error(`${name}: the soak has a rule for ${stray}, which is no field of it`);
  return { name, definition: definition as EntityDefinition, ...RULES[name] };
});

/** The fields that are never for anyone but the owner, however late a client is. */
export function secretsOf({ fields = {} }: Rules, isOwned: boolean): string[] {
  return Object.keys(fields).filter((name) => fields[name] === never || (fields[name] === owned && !isOwned));
}

export const isPrivate = ({ entity }: Rules): boolean => entity === owned;
