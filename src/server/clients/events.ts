import { setting } from "../../core/errors.ts";
import { toWorldPoint, type Vec2, type Vec3 } from "../../core/vectors.ts";
import { encodePayload, FIRST_EVENT } from "../../protocol/messages.ts";
import type { Reach } from "../../schema/definitions.ts";
import type { EntityScope } from "../../schema/field.ts";
import type { MessageType } from "../../schema/message-type.ts";
import { VectorField } from "../../schema/smooth-fields.ts";
import type { Handle } from "../../store/handle.ts";
import type { Store } from "../../store/store.ts";
import type { Entity } from "../entity.ts";
import type { Peer } from "../peer.ts";
import type { Replication } from "../sending/replication.ts";
import type { Viewer } from "../sending/viewer.ts";
import { leaderOf } from "../visibility/relevancy.ts";
import type { Letter } from "./outbox.ts";

export interface EmitOptions extends Reach {
  /** Where it happens. Default: the payload's position field, or else where its source is. */
  readonly at?: Readonly<Vec2 | Vec3>;
  /** Peers that this is concealed from get nothing. Default: the payload's `source` field. */
  readonly source?: Entity;
}

/** Where an event was emitted, and how far. */
export interface Emission extends Required<Reach> {
  readonly at: Vec3;
  readonly source: Handle | undefined;
}

/** A peer with more reliable bytes than this waiting is sent graded events unreliably. */
const CROWDED_BYTES = 64 * 1024;

/** Encodes with `encode`, and notes the entities that the result names. */
export function compose(store: Store, encode: (scope: EntityScope) => Uint8Array): Letter {
  const named: Handle[] = [];
  const bytes = encode({
    find: (id, definition) => store.find(id, definition),
    idOf(entity, definition, path) {
      named.push(store.handleOf(entity, path));
      return store.idOf(entity, definition, path);
    },
  });
  return { bytes: named.length > 0 ? bytes.slice() : bytes, named };
}

function composeEvent(store: Store, type: MessageType, payload: unknown): Letter {
  return compose(store, (scope) => encodePayload(FIRST_EVENT, type, payload, scope, store.capturedTick + 1));
}

export function sendToPeers(store: Store, peers: Iterable<Peer>, type: MessageType, payload: unknown): void {
  const letter = composeEvent(store, type, payload);
  for (const peer of peers) peer.connection.outbox.post(letter, type.reliable);
}

/** To those who see `entity` at the end of this tick; if it despawns before then, to those who saw it. */
export function sendToViewers(
  replication: Replication,
  peers: readonly Peer[],
  entity: Handle,
  type: MessageType,
  payload: unknown,
): void {
  const { store, visibility } = replication;
  checkAlive(entity, type);
  const { bytes, named } = composeEvent(store, type, payload);
  const { _slot: slot } = entity;
  const kept = bytes.slice();
  const letterFor = (isFor: Letter["isFor"]): Letter => ({ bytes: kept, named: [...named, entity], isFor });
  const forViewer = letterFor((viewer) => !entity.alive || visibility.hasSlot(viewer, slot));
  const forNewViewer = letterFor(
    (viewer) => entity.alive && visibility.relevancy.isRelevant(viewer, entity._page, entity._row),
  );
  const isFresh = ((entity._page.fresh >>> entity._row) & 1) === 1;
  const mayGainViewers = isFresh || store.reconfigured.has(entity) || store.ownership.transferred.has(entity);
  for (const peer of peers) {
    const { viewer, outbox } = peer.connection;
    if (!mayGainViewers && !(viewer && visibility.hasSlot(viewer, slot))) continue;
    const sees =
      viewer && visibility.sees(peer, entity) && !visibility.relevancy.isBackdrop(viewer, entity._page, entity._row);
    if (sees && !isConcealed(replication, viewer, entity)) outbox.post(forViewer, type.reliable);
    else if (mayGainViewers) outbox.post(forNewViewer, type.reliable);
  }
}

/** Reliably to those near a place, unreliably to those further off, and not at all beyond. */
export function emit(
  replication: Replication,
  peers: readonly Peer[],
  type: MessageType,
  payload: unknown,
  options: EmitOptions,
): Emission {
  const { store } = replication;
  const { bytes, named } = composeEvent(store, type, payload);
  const values = (payload ?? {}) as Record<string, unknown>;
  const given = options.source ?? (typeof values.source === "object" ? values.source : undefined);
  const source = given === undefined ? undefined : store.handleOf(given, `${type.name}: its source`);
  if (source !== undefined) checkAlive(source, type);
  const { x, y, z } = placeOf(type, values, options, source);
  const within = setting(`${type.name}: within`, options.within, type.within, 0, Infinity);
  const reliableWithin = setting(
    `${type.name}: reliableWithin`,
    options.reliableWithin,
    type.reliableWithin,
    0,
    Infinity,
  );
  const isFor = source && ((viewer: Viewer): boolean => !source.alive || !isConcealed(replication, viewer, source));
  const letter = { bytes: bytes.slice(), named, isFor };
  for (const { connection } of peers) {
    const { viewer, outbox } = connection;
    if (viewer === undefined) continue;
    const squared = viewer.viewpoint.distanceSquared(x, y, z);
    if (squared > within ** 2 || isFor?.(viewer) === false) continue;
    outbox.post(letter, type.reliable && squared <= reliableWithin ** 2 && outbox.backlogBytes < CROWDED_BYTES);
  }
  return { at: { x, y, z }, within, reliableWithin, source };
}

function checkAlive(entity: Handle, type: MessageType): void {
  if (!entity.alive)
    throw new Error(
      `${type.name}: it is not known who sees a despawned ${entity._type.name}; send before despawning it`,
    );
}

/** The payload's only position field, or else the one called `at`. */
function placeNameOf({ payload }: MessageType): string {
  const positions = payload.members.filter(([, field]) => field instanceof VectorField && field.isPosition);
  return positions.length === 1 ? positions[0][0] : "at";
}

function placeOf(
  type: MessageType,
  values: Record<string, unknown>,
  { at }: EmitOptions,
  source: Handle | undefined,
): Vec3 {
  const point = at ?? values[placeNameOf(type)];
  if (typeof point === "object" && point !== null) return toWorldPoint(point as Vec3, `${type.name}: its place`);
  if (source?._type.place !== undefined)
    return toWorldPoint(Reflect.get(source, source._type.place.name) as Vec3, type.name);
  throw new TypeError(
    `${type.name}: emit needs a place; give it one t.position() field, a source that has one, or { at }`,
  );
}

/** Whether the viewer would not see the entity however near it came. */
export function isConcealed(
  { visibility: { relevancy }, rules, store }: Replication,
  viewer: Viewer,
  entity: Handle,
): boolean {
  for (let slot = entity._slot; ; slot = leaderOf(store.pages[slot >>> 5], slot & 31)) {
    const isRelevant = relevancy.decide(viewer, slot);
    const { decider } = relevancy;
    // What a follower takes from its leader is the last tick's answer, so the leader is always looked at.
    const follows = decider === "as-owner" || decider === "attached";
    if (!follows && decider !== "distance") return !isRelevant;
    const rule = rules.byPart[store.pages[slot >>> 5].part.index];
    if (!isRelevant && rule !== undefined && !rules.ask(rule, viewer.peer, slot, true)) return true;
    if (!follows) return false;
  }
}
