import type { Transport } from "../link/transport.ts";
import { readColumn } from "../saves/columns.ts";
import type { Names } from "../saves/names.ts";
import type { EntityScope } from "../schema/field.ts";
import { Connection } from "../server/clients/connection.ts";
import { Peer } from "../server/peer.ts";
import type { Viewer } from "../server/sending/viewer.ts";
import type { Server } from "../server/server.ts";
import type { Visibility } from "../server/visibility/visibility.ts";
import type { Handle } from "../store/handle.ts";
import type { Description, Note } from "./notes.ts";

const BYTES_PER_SECOND = 16 * 1024 * 1024;
const ENTER_BYTES_PER_SECOND = 1024 * 1024;
const FEWEST_NAMES_TO_FORGET = 4096;

/** What a feed asks its zone. */
export interface Offer {
  isFor(zone: number, entity: Handle, isHeld: boolean): boolean;
  describe(entity: Handle): Description;
}

/** Replicates entities to one neighbour, as to a client that may see every field and is not among the game's peers. */
export class Feed {
  readonly zone: number;
  private readonly peer: Peer;
  private readonly viewer: Viewer;
  private readonly undescribed = new Set<Handle>();
  /** The ids that the neighbour knows the names of, and those that it is about to be told. */
  private readonly named = new Set<number>();
  private newNames: [number, string][] = [];
  private forgetAtSize = FEWEST_NAMES_TO_FORGET;
  /** The peers whose view targets the neighbour has a use for. */
  private readonly nearPeers = new WeakSet<Peer>();
  private hasSentAll = false;
  private readonly server: Server;
  private readonly visibility: Visibility;
  private readonly names: Names;
  private readonly offer: Offer;
  /** Looks nothing up, but notes the names of the ids that it is asked for. */
  private readonly namer: EntityScope = { idOf: () => 0, find: (id) => void this.name(id) };

  constructor(server: Server, names: Names, offer: Offer, zone: number, transport: Transport) {
    const { game, replication } = server;
    const settings = { ...server.settings, timeoutSeconds: Infinity };
    const connection = new Connection(game, replication.store, settings, transport);
    this.server = server;
    this.visibility = replication.visibility;
    this.names = names;
    this.offer = offer;
    this.zone = zone;
    this.peer = new Peer(0, { name: "neighbour" }, connection, game, replication.store);
    this.peer.budgetBytesPerSecond = BYTES_PER_SECOND;
    this.viewer = replication.addViewer(this.peer, connection.link, (entity) => this.decide(entity));
    this.viewer.enterBytesPerSecond = ENTER_BYTES_PER_SECOND;
    for (const type of game.entityTypes) for (const entity of replication.store.all(type)) this.review(entity);
  }

  /** Has an entity enter or leave in this tick, if it should. */
  review(entity: Handle): void {
    const isHeld = this.has(entity);
    if (this.offer.isFor(this.zone, entity, isHeld) !== isHeld) this.visibility.doubt(this.peer, entity);
  }

  /** What a peer owns can depend on where its view target is. */
  reviewPeer(peer: Peer): void {
    const isNear = peer.target?.alive === true && this.has(peer.target);
    if (isNear === this.nearPeers.has(peer)) return;
    if (isNear) this.nearPeers.add(peer);
    else this.nearPeers.delete(peer);
    for (const entity of this.server.replication.store.ownership.allOwnedBy(peer)) this.review(entity);
  }

  /** Something about an entity has changed that is not a field. */
  redescribe(entity: Handle): void {
    this.review(entity);
    if (this.has(entity)) this.undescribed.add(entity);
  }

  /** Tells the neighbour what an entity's references stand for. */
  nameReferences(entity: Handle): void {
    if (!this.has(entity)) return;
    for (const column of this.names.references.columns[entity._type.index])
      column.field.expose(readColumn(entity, column), this.namer);
  }

  receive(packet: Uint8Array, nowMs: number): void {
    this.peer.connection.link.receive(packet, nowMs);
  }

  get failure(): Error | undefined {
    return this.peer.connection.link.closeReason;
  }

  flush(nowMs: number, tell: (note: Note) => void): void {
    for (const entity of this.undescribed) {
      if (!entity.alive || !this.has(entity)) continue;
      tell(this.offer.describe(entity));
      this.nameReferences(entity);
    }
    if (this.undescribed.size > 0) this.undescribed.clear();
    const isAll = this.named.size > this.forgetAtSize;
    if (isAll) this.nameAfresh();
    if (isAll || this.newNames.length > 0) tell({ kind: "names", names: this.newNames.splice(0), isAll });
    this.viewer.replicate(this.server.tick, nowMs);
    this.peer.connection.link.flush(nowMs);
    if (this.hasSentAll || !this.viewer.presence.isIdle) return;
    this.hasSentAll = true;
    tell({ kind: "all-entities" });
  }

  close(): void {
    this.visibility.remove(this.viewer);
  }

  private has(entity: Handle): boolean {
    return this.visibility.hasSlot(this.viewer, entity._slot);
  }

  private decide(entity: Handle): boolean {
    const isHeld = this.has(entity);
    const isWanted = this.offer.isFor(this.zone, entity, isHeld);
    if (isWanted && !isHeld) this.undescribed.add(entity);
    return isWanted;
  }

  private name(id: number): void {
    const name = this.named.has(id) ? undefined : this.names.identities.nameOfId(id);
    if (name === undefined) return;
    this.named.add(id);
    this.newNames.push([id, name]);
  }

  /** Keeps both ends from remembering every entity that was ever referred to. */
  private nameAfresh(): void {
    const { game, replication } = this.server;
    this.named.clear();
    this.newNames = [];
    for (const type of game.entityTypes) {
      if (this.names.references.columns[type.index].length === 0) continue;
      for (const entity of replication.store.all(type)) this.nameReferences(entity);
    }
    this.forgetAtSize = Math.max(FEWEST_NAMES_TO_FORGET, 2 * this.named.size);
  }
}
