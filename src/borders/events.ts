import type { Identities } from "../saves/identities.ts";
import type { MessageType } from "../schema/message-type.ts";
import { type Emission, emit, sendToPeers, sendToViewers } from "../server/clients/events.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import { Hearing } from "./hearing.ts";
import type { Interest } from "./interest.ts";
import type { EventNote, PeerAddress } from "./notes.ts";
import type { Post } from "./post.ts";
import type { Visitors, WayHome } from "./visitors.ts";

/** Takes events to the zones whose peers they are for. Each zone then chooses among its own. */
export class Events implements WayHome {
  private readonly server: Server;
  private readonly identities: Identities;
  private readonly interest: Interest;
  private readonly post: Post;
  private readonly hearing: Hearing;

  constructor(server: Server, identities: Identities, interest: Interest, post: Post, epoch: number) {
    this.server = server;
    this.identities = identities;
    this.interest = interest;
    this.post = post;
    this.hearing = new Hearing(server, interest.own, epoch, (note, peers) => this.deliver(note, peers));
  }

  broadcast(type: MessageType, payload: unknown): void {
    this.tell([...this.interest.linked, ...this.interest.distant], type, payload, {});
  }

  sendToViewers(entity: Handle, type: MessageType, payload: unknown): void {
    const zones = this.interest.zonesWanting(entity);
    if (zones.length > 0) this.tell(zones, type, payload, { viewersOf: this.identities.nameAt(entity._slot) });
  }

  emit(type: MessageType, payload: unknown, { at, within, reliableWithin, source }: Emission): void {
    const zones = this.interest.zonesAround(within, at.x, at.z);
    if (zones.length === 0) return;
    const around = {
      at,
      within: String(within),
      reliableWithin: String(reliableWithin),
      source: source && this.identities.nameAt(source._slot),
      isSecret: source !== undefined && this.interest.isSecret(source),
    };
    this.tell(zones, type, payload, { around });
  }

  send(peer: PeerAddress, type: MessageType, payload: unknown): void {
    this.post.send([peer.zone], { peer, ...this.noteOf(type, payload) });
  }

  kick(peer: PeerAddress, message: string): void {
    this.post.send([peer.zone], { kind: "kick", peer, message });
  }

  receive(note: EventNote, visitors: Visitors): void {
    if (note.peer === undefined) this.hearing.receive(note);
    else this.deliver(note, [visitors.resident(note.peer) ?? []].flat());
  }

  private deliver({ event, payload: packed, viewersOf, around }: EventNote, peers: readonly Peer[]): void {
    const { game, replication } = this.server;
    const type = game.events[event];
    const payload = this.post.unpack(type.payload, packed, type.name);
    if (around !== undefined) {
      const source = around.source === undefined ? undefined : this.identities.find(around.source);
      // Without the source, it is not known whom it is hidden from.
      if (source === undefined && around.isSecret) return;
      const reach = { within: Number(around.within), reliableWithin: Number(around.reliableWithin) };
      emit(replication, peers, type, payload, { ...reach, at: around.at, source: source as never });
    } else if (viewersOf !== undefined) {
      const entity = this.identities.find(viewersOf);
      if (entity !== undefined) sendToViewers(replication, peers, entity, type, payload);
    } else {
      sendToPeers(replication.store, peers, type, payload);
    }
  }

  private tell(zones: number[], type: MessageType, payload: unknown, audience: Partial<EventNote>): void {
    this.post.send(zones, this.hearing.stamp({ ...audience, ...this.noteOf(type, payload) }));
  }

  private noteOf(type: MessageType, payload: unknown): EventNote {
    return { kind: "event", event: type.index, payload: this.post.pack(type.payload, payload ?? {}, type.name) };
  }
}
