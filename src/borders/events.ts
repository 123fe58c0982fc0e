import type { Identities } from "../saves/identities.ts";
import type { MessageType } from "../schema/message-type.ts";
import { type Emission, emit, sendToPeers, sendToViewers } from "../server/events.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import { Broadcasts } from "./broadcasts.ts";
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
  private readonly broadcasts: Broadcasts;

  constructor(server: Server, identities: Identities, interest: Interest, post: Post, epoch: number) {
    this.server = server;
    this.identities = identities;
    this.interest = interest;
    this.post = post;
    this.broadcasts = new Broadcasts(server, interest.own, epoch, ({ event, payload }, peers) => {
      const type = server.game.events[event];
      sendToPeers(server.replication.store, peers, type, post.unpack(type.payload, payload, type.name));
    });
  }

  broadcast(type: MessageType, payload: unknown): void {
    this.post.send(
      [...this.interest.linked, ...this.interest.distant],
      this.broadcasts.stamp(this.noteOf(type, payload)),
    );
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
    this.tell([peer.zone], type, payload, { peer });
  }

  kick(peer: PeerAddress, message: string): void {
    this.post.send([peer.zone], { kind: "kick", peer, message });
  }

  receive(note: EventNote, visitors: Visitors): void {
    const { event, payload: packed, peer, viewersOf, around, origin } = note;
    if (origin !== undefined) {
      this.broadcasts.receive(note);
      return;
    }
    const { game, replication, peers } = this.server;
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
      const resident = peer && visitors.resident(peer);
      sendToPeers(replication.store, resident ? [resident] : [], type, payload);
    }
  }

  private tell(zones: number[], type: MessageType, payload: unknown, audience: Partial<EventNote>): void {
    this.post.send(zones, { ...audience, ...this.noteOf(type, payload) });
  }

  private noteOf(type: MessageType, payload: unknown): EventNote {
    return { kind: "event", event: type.index, payload: this.post.pack(type.payload, payload ?? {}, type.name) };
  }
}
