import { show } from "../core/errors.ts";
import type { EventDefinition } from "../schema/definitions.ts";
import type { PayloadArgument } from "../schema/values.ts";
import type { Handle } from "../store/handle.ts";
import type { Membership } from "../store/overrides.ts";
import { sendToPeers } from "./clients/events.ts";
import type { ServerSide } from "./entity.ts";
import type { Peer } from "./peer.ts";
import type { Replication } from "./sending/replication.ts";

/** A set of peers, such as a party or a team. Put entities in it with `entity.net.group`. A peer that leaves is taken out. */
export class Group implements Iterable<Peer> {
  /** @internal */
  readonly _entities: Membership["_entities"] = new Set<Handle>();
  /** @internal */
  readonly replication: Replication;
  private readonly members = new Set<Peer>();

  /** @internal */
  constructor(replication: Replication) {
    this.replication = replication;
  }

  get size(): number {
    return this.members.size;
  }

  has(peer: Peer): boolean {
    return this.members.has(peer);
  }

  add(peer: Peer): this {
    if (!this.replication.store.ownership.peers.has(peer))
      throw new TypeError(`${show(peer)} is not a peer of this server`);
    if (this.has(peer)) return this;
    this.doubt(peer);
    this.members.add(peer);
    peer.memberships.add(this);
    return this;
  }

  delete(peer: Peer): boolean {
    if (!this.has(peer)) return false;
    this.doubt(peer);
    peer.memberships.delete(this);
    return this.members.delete(peer);
  }

  /** Sends an event to each member. */
  send<Fields>(event: EventDefinition<Fields>, ...[payload]: PayloadArgument<Fields, ServerSide>): void {
    const { store, game } = this.replication;
    sendToPeers(store, this, game.typeOf(event, "event"), payload);
  }

  [Symbol.iterator](): Iterator<Peer> {
    return this.members.values();
  }

  private doubt(peer: Peer): void {
    this.replication.store.checkUnlocked("Changing a group");
    for (const entity of this._entities) this.replication.visibility.doubt(peer, entity);
  }
}
