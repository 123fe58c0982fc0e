import { connectionLost } from "../link/goodbye.ts";
import { NO_TRANSPORT } from "../link/transport.ts";
import type { EventDefinition } from "../schema/definitions.ts";
import type { MessageType } from "../schema/message-type.ts";
import { Connection } from "../server/clients/connection.ts";
import { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { PeerAddress } from "./notes.ts";

/** How a visitor reaches its own zone. */
export interface WayHome {
  send(address: PeerAddress, type: MessageType, payload: unknown): void;
  kick(address: PeerAddress, message: string): void;
}

/** Stands for a peer of another zone: as the owner of its entities' copies, and as the sender of its commands. */
export class Visitor extends Peer {
  readonly address: PeerAddress;
  /** Whether it has been asked for since the last sweep. */
  isInUse = true;
  private readonly server: Server;
  private readonly wayHome: WayHome;

  constructor(id: number, address: PeerAddress, connection: Connection, server: Server, wayHome: WayHome) {
    super(id, address, connection, server.game, server.replication.store);
    this.address = address;
    this.server = server;
    this.wayHome = wayHome;
  }

  override get isVisitor(): boolean {
    return true;
  }

  override get connected(): boolean {
    return true;
  }

  override get ready(): boolean {
    return true;
  }

  override send(event: EventDefinition, ...[payload]: unknown[]): void {
    this.wayHome.send(this.address, this.server.game.typeOf(event, "event"), payload);
  }

  override stream(): never {
    throw new Error(`${this.name} is in another zone, and a stream cannot cross a border`);
  }

  override kick(message = "Kicked by the server"): void {
    this.wayHome.kick(this.address, message);
  }
}

/** The peers of other zones that this one has to do with. */
export class Visitors {
  private readonly byKey = new Map<string, Visitor>();
  private lastId = 0;
  /** Closed, so that whatever is sent to a visitor without going home goes nowhere. */
  private readonly connection: Connection;
  private readonly server: Server;
  private readonly wayHome: WayHome;
  private readonly own: number;
  private readonly epoch: number;

  constructor(server: Server, wayHome: WayHome, own: number, epoch: number) {
    this.server = server;
    this.wayHome = wayHome;
    this.own = own;
    this.epoch = epoch;
    this.connection = new Connection(server.game, server.replication.store, server.settings, NO_TRANSPORT);
    this.connection.link.abandon(connectionLost());
  }

  addressOf(peer: Peer): PeerAddress {
    if (peer instanceof Visitor) return peer.address;
    return { zone: this.own, epoch: this.epoch, id: peer.id, name: peer.name, account: peer.account };
  }

  isFromHere({ zone, epoch }: PeerAddress): boolean {
    return zone === this.own && epoch === this.epoch;
  }

  /** The peer at an address, if it is one of this server's. */
  resident(address: PeerAddress): Peer | undefined {
    return this.isFromHere(address) ? this.server.peers.find((peer) => peer.id === address.id) : undefined;
  }

  get(address: PeerAddress): Visitor {
    const key = `${address.zone} ${address.epoch} ${address.id}`;
    let visitor = this.byKey.get(key);
    if (visitor === undefined) {
      visitor = new Visitor(--this.lastId, address, this.connection, this.server, this.wayHome);
      this.byKey.set(key, visitor);
      this.server.replication.store.ownership.peers.add(visitor);
    }
    visitor.isInUse = true;
    return visitor;
  }

  /** Forgets those that own nothing here, and have not been asked for since the last sweep. */
  sweep(): void {
    const { ownership } = this.server.replication.store;
    for (const [key, visitor] of this.byKey) {
      const [owned] = ownership.directlyOwnedBy(visitor);
      if (!visitor.isInUse && owned === undefined) {
        this.byKey.delete(key);
        ownership.peers.delete(visitor);
        for (const group of visitor.memberships) group.delete(visitor);
      }
      visitor.isInUse = false;
    }
  }
}
