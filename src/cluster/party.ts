import type { Vec3 } from "../core/vectors.ts";
import { Peer } from "../server/peer.ts";
import { Handle } from "../store/handle.ts";
import type { Store } from "../store/store.ts";

/** Entities and peers that are tied together by ownership, attachment or control, and so change zones together. */
export interface Party {
  /** Owners come before what they own. */
  readonly entities: readonly Handle[];
  readonly peers: readonly Peer[];
}

type Member = Handle | Peer;

function tiesOf(member: Member, store: Store): unknown[] {
  const owned = store.ownership.directlyOwnedBy(member);
  if (member instanceof Peer) {
    const entity = member.lastControlled;
    return [...owned, entity?._page.overridesOf(entity._row)?.controller === member && entity];
  }
  const overrides = member._page.overridesOf(member._row);
  return [member.owner, ...owned, overrides?.parent, ...(overrides?.attached ?? []), overrides?.controller];
}

function isHere(member: unknown): member is Member {
  if (member instanceof Peer) return member.connection.standing === "member" && !member.isVisitor;
  return member instanceof Handle && member.alive && !member.isCopy;
}

export function partyOf(first: Member, store: Store): Party {
  const members = new Set([first]);
  for (const member of members) for (const tie of tiesOf(member, store)) if (isHere(tie)) members.add(tie);
  const depthOf = ({ owner }: Handle): number => (owner instanceof Handle ? 1 + depthOf(owner) : 0);
  return {
    entities: [...members].filter((it) => it instanceof Handle).sort((a, b) => depthOf(a) - depthOf(b)),
    peers: [...members].filter((it) => it instanceof Peer).sort((a, b) => (a.name < b.name ? -1 : 1)),
  };
}

function placeOfEntity({ _type: { place }, _page: main, _row: row }: Handle): Vec3 | undefined {
  const page = place && main.parts[place.part.position];
  return page && { x: page.x(row), y: page.y(row), z: page.z(row) };
}

export function placeOfPeer({ target, point }: Peer): Vec3 | undefined {
  return target?.alive ? placeOfEntity(target) : point;
}

/** Where it belongs: where its first peer looks from, or else at its first entity that has a place. */
export function placeOfParty({ entities, peers }: Party): Vec3 | undefined {
  if (peers.length > 0) return placeOfPeer(peers[0]);
  const placed = entities.filter(({ _type }) => _type.place !== undefined);
  const leader = placed.find(({ _page, _row }) => _page.overridesOf(_row)?.parent === undefined) ?? placed.at(0);
  return leader && placeOfEntity(leader);
}
