import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { EventNote } from "./notes.ts";

/** Longer than any crossing takes. */
const KEPT_SECONDS = 20;
const MOST_KEPT = 4096;

/** By the zone that sent them: the order of the last broadcast. */
type Heard = Record<number, number>;

/**
 * Zones get one broadcast at different moments, and a crossing peer is in none for a while. Each carries along how far it
 * has heard, so that it misses none and hears none twice.
 */
export class Broadcasts {
  private readonly heard: Heard = {};
  private readonly recent: { readonly note: EventNote; readonly atSeconds: number }[] = [];
  private readonly heardElsewhere = new WeakMap<Peer, Heard>();
  private order: number;
  private readonly server: Server;
  private readonly own: number;
  private readonly deliver: (note: EventNote, peers: readonly Peer[]) => void;

  constructor(server: Server, own: number, epoch: number, deliver: Broadcasts["deliver"]) {
    this.server = server;
    this.own = own;
    this.deliver = deliver;
    this.order = epoch * 2 ** 32;
    server.clients.luggage.set("broadcasts", {
      pack: (peer) => this.heardBy(peer),
      unpack: (peer, heard) => this.catchUp(peer, heard as Heard),
    });
  }

  /** Numbers one that this zone's own peers have been sent. */
  stamp(unstamped: EventNote): EventNote {
    const note = { ...unstamped, origin: { zone: this.own, order: ++this.order } };
    this.remember(note);
    return note;
  }

  receive(note: EventNote): void {
    this.remember(note);
    this.deliver(
      note,
      this.server.peers.filter((peer) => isNew(note, this.heardElsewhere.get(peer))),
    );
  }

  private remember(note: EventNote): void {
    const { recent, server } = this;
    if (note.origin !== undefined) this.heard[note.origin.zone] = note.origin.order;
    recent.push({ note, atSeconds: server.time });
    while (recent.length > MOST_KEPT || server.time - recent[0].atSeconds > KEPT_SECONDS) recent.shift();
  }

  private heardBy(peer: Peer): Heard {
    const heard = { ...this.heard };
    for (const [zone, order] of Object.entries(this.heardElsewhere.get(peer) ?? {}))
      heard[Number(zone)] = Math.max(order, heard[Number(zone)] ?? 0);
    return heard;
  }

  private catchUp(peer: Peer, heard: Heard): void {
    this.heardElsewhere.set(peer, heard);
    for (const { note, atSeconds } of this.recent)
      if (isNew(note, heard) && this.server.time - atSeconds <= KEPT_SECONDS) this.deliver(note, [peer]);
  }
}

function isNew({ origin }: EventNote, heard: Heard | undefined): boolean {
  return origin === undefined || origin.order > (heard?.[origin.zone] ?? 0);
}
