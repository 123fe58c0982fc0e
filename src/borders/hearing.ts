import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { EventNote } from "./notes.ts";

/** Longer than any crossing takes. */
const KEPT_SECONDS = 20;
/** Of broadcasts, and again of other events. */
const MAX_KEPT = 4096;
/** An event of a place that came this long before a peer left its last zone was not sent there, and is not for the peer. */
const LATEST_SECONDS = 1;

/** By the zone that sent them: the order of the last event. */
type Heard = Record<number, number>;

interface Kept {
  readonly note: EventNote;
  readonly atSeconds: number;
}

/**
 * Zones get one event at different moments, and a crossing peer is in none for a while. Each carries along how far it has
 * heard, so that it misses none and hears none twice.
 */
export class Hearing {
  private readonly heard: Heard = {};
  /** Apart, so that a battle cannot push out a broadcast. */
  private readonly broadcasts: Kept[] = [];
  private readonly others: Kept[] = [];
  private readonly heardElsewhere = new WeakMap<Peer, Heard>();
  private order: number;
  private readonly server: Server;
  private readonly own: number;
  /** Sends an event to those of `peers` that it is for. */
  private readonly deliver: (note: EventNote, peers: readonly Peer[]) => void;

  constructor(server: Server, own: number, epoch: number, deliver: Hearing["deliver"]) {
    this.server = server;
    this.own = own;
    this.deliver = deliver;
    this.order = epoch * 2 ** 32;
    server.clients.luggage.set("heard", {
      pack: (peer) => [this.heardBy(peer), server.time],
      unpack: (peer, packed) => this.catchUp(peer, ...(packed as [Heard, number])),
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
    const { time } = this.server;
    const kept = note.around === undefined && note.viewersOf === undefined ? this.broadcasts : this.others;
    if (note.origin !== undefined) this.heard[note.origin.zone] = note.origin.order;
    kept.push({ note, atSeconds: time });
    while (kept.length > MAX_KEPT || time - kept[0].atSeconds > KEPT_SECONDS) kept.shift();
  }

  private heardBy(peer: Peer): Heard {
    const heard = { ...this.heard };
    for (const [zone, order] of Object.entries(this.heardElsewhere.get(peer) ?? {}))
      heard[Number(zone)] = Math.max(order, heard[Number(zone)] ?? 0);
    return heard;
  }

  private catchUp(peer: Peer, heard: Heard, leftAtSeconds: number): void {
    this.heardElsewhere.set(peer, heard);
    const since = (kept: Kept[], seconds: number): Kept[] =>
      kept.filter(({ note, atSeconds }) => atSeconds >= seconds && isNew(note, heard));
    const missed = [
      ...since(this.broadcasts, this.server.time - KEPT_SECONDS),
      ...since(this.others, leftAtSeconds - LATEST_SECONDS),
    ];
    for (const { note } of missed.sort((a, b) => a.atSeconds - b.atSeconds || orderOf(a) - orderOf(b)))
      this.deliver(note, [peer]);
  }
}

function orderOf({ note }: Kept): number {
  return note.origin?.order ?? 0;
}

function isNew({ origin }: EventNote, heard: Heard | undefined): boolean {
  return origin === undefined || origin.order > (heard?.[origin.zone] ?? 0);
}
