import type { OptionalField, StructField } from "../schema/composite-fields.ts";
import { type EntityDefinition, type EventDefinition, event, struct } from "../schema/definitions.ts";
import type { IntField } from "../schema/discrete-fields.ts";
import type { Field } from "../schema/field.ts";
import type { GameDefinitions } from "../schema/game.ts";
import * as t from "../schema/t.ts";
import type { Entity } from "../server/entity.ts";
import type { Peer } from "../server/peer.ts";

/** @internal Whose stand-in an entity replaces. Only the server writes it, so a key is worth nothing to other peers. */
export interface Claim {
  readonly peer: number;
  readonly key: number;
}

/** @internal */
export interface Verdict {
  readonly key: number;
  readonly isRefused: boolean;
  readonly entity: unknown;
}

const claimFields = new WeakSet<object>();

/** The field of a command that carries a stand-in's key. */
export function spawnKey(): IntField {
  return t.int({ min: 0 });
}

/** The field of an entity that says whose stand-in it replaces. Being a field, it arrives with the entity itself. */
export function spawnClaim(): OptionalField<StructField<{ peer: IntField; key: IntField }>> {
  const field = t.optional(struct({ peer: t.int({ min: 0 }), key: spawnKey() }));
  claimFields.add(field);
  return field;
}

/** An entity type that clients may show before the server has spawned it. */
export class PredictedSpawn<D extends EntityDefinition = EntityDefinition> {
  readonly entity: D;
  /** @internal */
  readonly claimName: string;
  /** @internal */
  readonly verdict: EventDefinition<object>;

  /** @internal */
  constructor(entity: D) {
    const claim = Object.entries(entity.fields as Record<string, Field>).find(([, field]) => claimFields.has(field));
    if (claim === undefined) {
      throw new TypeError("predictedSpawn: the entity needs a field such as `claim: spawnClaim()`, with no condition");
    }
    this.entity = entity;
    this.claimName = claim[0];
    this.verdict = event({ key: spawnKey(), isRefused: t.bool(), entity: t.ref(entity) });
  }

  /** On the server: `entity` replaces the peer's stand-in. Call it in the tick that spawns the entity, if it is new. */
  confirm(peer: Peer, key: number, entity: Entity<D>): void {
    peer.send(this.verdict, { key, isRefused: false, entity } satisfies Verdict);
    if ((entity as Entity).alive && Reflect.get(entity, this.claimName) === undefined) {
      Reflect.set(entity, this.claimName, { peer: peer.id, key } satisfies Claim);
    }
  }

  /** On the server: has the peer withdraw its stand-in. */
  refuse(peer: Peer, key: number): void {
    peer.send(this.verdict, { key, isRefused: true, entity: undefined } satisfies Verdict);
  }

  /** @internal */
  definitions(name: string): GameDefinitions {
    return { events: { [`${name}Verdict`]: this.verdict } };
  }
}

/** Lets clients show stand-ins for an entity type. Give the result to `defineGame` through `predicted`. */
export function predictedSpawn<D extends EntityDefinition>(entity: D): PredictedSpawn<D> {
  return new PredictedSpawn(entity);
}
