import type { Peer } from "../../server/peer.ts";
import type { Server } from "../../server/server.ts";
import type { BandwidthView } from "../page/messages.ts";
import type { Wiretaps } from "../wiretaps.ts";
import { PacketMeter } from "./packet-meter.ts";
import { PROTOCOL, Tally } from "./tally.ts";

/** How much of the traffic is decoded, apart from that of chosen players. Beyond it, players take turns. */
const DECODED_BYTES_PER_SECOND = 64 * 1024;
/** A sample that turns out this many times larger than planned, as when a crowd joins, ends early. */
const OVERRUN = 4;
/** Loss is averaged over about this long, since one interval has only a few packets. */
const LOSS_SECONDS = 3;

/** One player's traffic in the last interval. */
export class Usage {
  bytes = 0;
  /** Of what was decoded, if any was. */
  tally: Tally | undefined = undefined;
  wasChosen = false;
  // These two are of the interval that is running.
  isChosen = false;
  meter: PacketMeter | undefined = undefined;
  private sentBytes: number;
  private lostBytes: number;
  private deliveredBytes: number;
  private recentlyLost = 0;
  private recentlyAnswered = 0;
  private readonly peer: Peer;

  constructor(peer: Peer) {
    this.peer = peer;
    this.sentBytes = peer.bytesSent;
    ({ lostBytes: this.lostBytes, deliveredBytes: this.deliveredBytes } = peer.connection.link.feedback);
  }

  get loss(): number {
    return this.recentlyLost / (this.recentlyAnswered || 1);
  }

  closeInterval(seconds: number): void {
    const { bytesSent, feedback } = this.peer.connection.link;
    const kept = Math.exp(-seconds / LOSS_SECONDS);
    const lost = feedback.lostBytes - this.lostBytes;
    this.recentlyLost = kept * this.recentlyLost + lost;
    this.recentlyAnswered = kept * this.recentlyAnswered + lost + feedback.deliveredBytes - this.deliveredBytes;
    ({ lostBytes: this.lostBytes, deliveredBytes: this.deliveredBytes } = feedback);
    this.bytes = bytesSent - this.sentBytes;
    this.sentBytes = bytesSent;
    this.tally = this.meter?.tally;
    this.wasChosen = this.isChosen;
    if (this.meter !== undefined) this.meter.tally = new Tally();
  }
}

/** Measures what a server sends, interval by interval: every player's total, and what a sample of them got it for. */
export class Traffic {
  seconds = 0;
  private readonly usages = new Map<Peer, Usage>();
  private nextTurn = 0;
  private sampleBytesLeft = 0;
  private readonly server: Server;
  private readonly wiretaps: Wiretaps;

  constructor(server: Server, wiretaps: Wiretaps) {
    this.server = server;
    this.wiretaps = wiretaps;
  }

  usageOf(peer: Peer): Usage {
    return this.usages.get(peer) ?? (this.usages.set(peer, new Usage(peer)).get(peer) as Usage);
  }

  /** What a new player is sent first is often what one wants to see. */
  welcome(peer: Peer): void {
    this.setDecoding(peer, this.sampleBytesLeft > 0);
  }

  closeInterval(seconds: number): void {
    this.seconds = seconds;
    for (const [peer, usage] of this.usages) {
      usage.closeInterval(seconds);
      if (!peer.connected && usage.bytes === 0) this.usages.delete(peer);
    }
  }

  /** Picks whose packets are decoded in the interval that begins, which should last about `seconds`. */
  openInterval(chosen: ReadonlySet<Peer>, seconds: number): void {
    const { peers } = this.server;
    const planned = DECODED_BYTES_PER_SECOND * seconds;
    const first = this.nextTurn;
    const usualBytes = this.totalBytes() / peers.length || DECODED_BYTES_PER_SECOND / 16;
    const turns = Math.max(1, Math.floor(planned / usualBytes));
    this.sampleBytesLeft = OVERRUN * planned;
    this.nextTurn = (first + turns) % (peers.length || 1);
    for (let i = 0; i < peers.length; i++) {
      const peer = peers[(first + i) % peers.length];
      this.usageOf(peer).isChosen = chosen.has(peer);
      this.setDecoding(peer, chosen.has(peer) || i < turns);
    }
  }

  /** The last interval, for one player or for all. */
  view(player: Peer | undefined): BandwidthView {
    const usages = player === undefined ? [...this.usages.values()] : [this.usageOf(player)];
    const bytes = usages.reduce((sum, usage) => sum + usage.bytes, 0);
    // Chosen players are no fair sample, so they stand only for themselves.
    const [whole, sample] = [new Tally(), new Tally()];
    for (const { tally, wasChosen } of usages) if (tally !== undefined) (wasChosen ? whole : sample).addAll(tally);
    const decodedBytes = (whole.bits + sample.bits) / 8;
    const restBits = 8 * bytes - whole.bits;
    if (sample.bits > 0) whole.addAll(sample, restBits / sample.bits);
    else whole.add(PROTOCOL, "not decoded", restBits);
    return { seconds: this.seconds, bytes, decodedBytes, shares: whole.shares() };
  }

  private totalBytes(): number {
    return [...this.usages.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }

  private setDecoding(peer: Peer, isDecoded: boolean): void {
    const usage = this.usageOf(peer);
    if (isDecoded && this.wiretaps.isListeningTo(peer)) return;
    const meter = isDecoded ? new PacketMeter(peer.connection, this.server.replication) : undefined;
    usage.meter = meter;
    const listener = (packet: Uint8Array): void => {
      if (!usage.isChosen) this.sampleBytesLeft -= packet.length;
      if (usage.isChosen || this.sampleBytesLeft >= 0) meter?.measure(packet);
      else this.wiretaps.listen(peer, undefined);
    };
    this.wiretaps.listen(peer, meter && listener);
  }
}
