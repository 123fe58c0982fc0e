import { randomBytes } from "node:crypto";
import type { Peer } from "../server/peer.ts";
import type { ZoneContext } from "./context.ts";
import type { VisitorState } from "./notes.ts";
import { placeOfPeer } from "./party.ts";
import { ticketFor } from "./tickets.ts";

/** A client keeps no more connections ahead than this. */
const MAX_PER_PEER = 3;
const REPEAT_SECONDS = 0.25;
/** For a client that is known to be there, until its player is due to cross. */
const SETTLED_SECONDS = 0.6;
/** An answer says nothing about the present once it is this old. */
const FRESH_SECONDS = 1;
/** A client that has not connected this long after getting its ticket is given another. */
const ABSENT_SECONDS = 4;
/** A connection ahead is kept for this long after the last reason for it. */
const KEPT_SECONDS = 3;

interface Offer {
  readonly key: string;
  readonly peer: Peer;
  readonly zone: string;
  state: VisitorState;
  hasTicket: boolean;
  wantedAt: number;
  askedAt: number;
  answeredAt: number;
  /** When its client was last there, or was given the ticket. */
  seenAt: number;
}

export function newKey(): string {
  return randomBytes(12).toString("base64url");
}

/** Gets clients connected to the zones that their players may cross into. */
export class Invitations {
  private readonly byKey = new Map<string, Offer>();
  private readonly byPeer = new Map<Peer, Offer[]>();
  private readonly context: ZoneContext;

  constructor(context: ZoneContext) {
    this.context = context;
    context.notes.on("answer", ({ key, state }) => this.hear(this.byKey.get(key), state));
    context.server.onDepart((peer) => {
      for (const offer of this.byPeer.get(peer) ?? []) this.byKey.delete(offer.key);
      this.byPeer.delete(peer);
    });
  }

  /** Call this for as long as there is a reason. `isUrgent` asks the other zone every tick until the client is there. */
  want(peer: Peer, zone: string, isUrgent: boolean): void {
    const { server, notes, crossings, registry } = this.context;
    if (peer.away || !registry.urls.has(zone)) return;
    const offer = this.find(peer, zone) ?? this.open(peer, zone, isUrgent);
    if (offer === undefined) return;
    offer.wantedAt = server.time;
    const waitSeconds =
      offer.state !== "ready" ? (isUrgent ? 0 : REPEAT_SECONDS) : isUrgent ? REPEAT_SECONDS : SETTLED_SECONDS;
    if (server.time - offer.askedAt < waitSeconds) return;
    offer.askedAt = server.time;
    const invitation = crossings.invitationFor(peer, placeOfPeer(peer));
    const player = JSON.stringify(peer.account ?? [registry.zone, registry.epoch, peer.id]);
    notes.send(zone, "invite", { key: offer.key, invitation, player, isDue: isUrgent });
  }

  isReady(peer: Peer, zone: string): boolean {
    const offer = this.find(peer, zone);
    return offer?.state === "ready" && this.context.server.time - offer.answeredAt < FRESH_SECONDS && !peer.away;
  }

  isFull(peer: Peer, zone: string): boolean {
    return this.find(peer, zone)?.state === "full";
  }

  keyFor(peer: Peer, zone: string): string {
    return this.find(peer, zone)?.key ?? newKey();
  }

  /** Withdraws those that have had their time. */
  review(): void {
    const { time } = this.context.server;
    for (const offer of this.byKey.values()) {
      if (time - offer.wantedAt > KEPT_SECONDS || (offer.hasTicket && time - offer.seenAt > ABSENT_SECONDS))
        this.withdraw(offer);
    }
  }

  private find(peer: Peer, zone: string): Offer | undefined {
    return this.byPeer.get(peer)?.find((offer) => offer.zone === zone);
  }

  private open(peer: Peer, zone: string, isUrgent: boolean): Offer | undefined {
    const others = this.byPeer.get(peer) ?? [];
    if (others.length >= MAX_PER_PEER) {
      if (!isUrgent) return undefined;
      this.withdraw(others[0]);
    }
    const times = { wantedAt: 0, askedAt: -Infinity, answeredAt: -Infinity, seenAt: 0 };
    const offer: Offer = { key: newKey(), peer, zone, state: "absent", hasTicket: false, ...times };
    this.byKey.set(offer.key, offer);
    this.byPeer.set(peer, [...(this.byPeer.get(peer) ?? []), offer]);
    return offer;
  }

  private withdraw(offer: Offer): void {
    const { key, peer } = offer;
    this.byKey.delete(key);
    this.byPeer.set(
      peer,
      (this.byPeer.get(peer) ?? []).filter((other) => other !== offer),
    );
    if (offer.hasTicket) this.context.crossings.withdraw(peer, key);
  }

  private hear(offer: Offer | undefined, state: VisitorState): void {
    const { server, registry, crossings } = this.context;
    const url = offer && registry.urls.get(offer.zone);
    if (offer === undefined || url === undefined) return;
    Object.assign(offer, { state, answeredAt: server.time });
    if (state === "loading" || state === "ready" || !offer.hasTicket) offer.seenAt = server.time;
    // Its ticket may have been spent in vain.
    if (state === "full" && offer.hasTicket) this.withdraw(offer);
    if (state === "full" || offer.hasTicket) return;
    // Only now is the other zone known to expect the client.
    offer.hasTicket = true;
    crossings.invite(offer.peer, offer.key, url, ticketFor(registry.secret, offer.zone, offer.key, server.time));
  }
}
