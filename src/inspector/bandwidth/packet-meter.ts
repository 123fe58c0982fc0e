import { BitReader } from "../../core/bit-stream.ts";
import { MalformedError } from "../../core/errors.ts";
import { Arrivals } from "../../link/arrivals.ts";
import { GOODBYE } from "../../link/goodbye.ts";
import { HAS_BODY, HAS_MESSAGES, Header } from "../../link/header.ts";
import { BULK_LANE, END, FIRST_LANE, GAMEPLAY_LANE, UNRELIABLE } from "../../link/messages.ts";
import { FIRST_EVENT, LARGE_ENTITY, REPLY, STREAM } from "../../protocol/messages.ts";
import { readNotice } from "../../protocol/state.ts";
import type { Connection } from "../../server/clients/connection.ts";
import type { Replication } from "../../server/sending/replication.ts";
import type { Viewer } from "../../server/sending/viewer.ts";
import { CREDIT } from "../../streams/wire.ts";
import { type Heading, LaneMeter } from "./lane-meter.ts";
import { StateMeter } from "./state-meter.ts";
import { EVENTS, PROTOCOL, REPLIES, STREAMS, Tally } from "./tally.ts";

const LANES = [GAMEPLAY_LANE, BULK_LANE] as const;
/** Enough of a message to say what it is. */
const HEADING_BYTES = 16;

const reader = new BitReader();
const headingReader = new BitReader();
const header = new Header();
const NO_ARRIVALS = new Arrivals();

/** Decodes the packets that go to one client, and books every bit of them. Encoding knows nothing of it. */
export class PacketMeter {
  tally = new Tally();
  private readonly viewer: Viewer;
  private readonly replication: Replication;
  private readonly lanes: readonly LaneMeter[];

  constructor({ link, viewer }: Connection, replication: Replication) {
    this.viewer = viewer as Viewer;
    this.replication = replication;
    this.lanes = LANES.map((lane) => new LaneMeter(link.lane(lane), (start) => this.headingOf(start)));
  }

  measure(packet: Uint8Array): void {
    const { tally } = this;
    const flags = reader.load(packet).read(8);
    if (flags === GOODBYE) return;
    const bitsBefore = tally.bits;
    header.read(reader, flags, NO_ARRIVALS, 0);
    if (flags & HAS_BODY) new StateMeter(reader, tally, this.replication).measure(this.viewer);
    if (flags & HAS_MESSAGES) this.measureMessages();
    // Having read exactly to the end, all that was not booked is headers and padding.
    reader.expectEnd();
    tally.add(PROTOCOL, "headers", 8 * packet.length - (tally.bits - bitsBefore));
  }

  private measureMessages(): void {
    const segments = LANES.map((): Uint8Array[] => []);
    for (let kind = reader.read(2); kind !== END; kind = reader.read(2)) {
      if (kind !== UNRELIABLE) reader.read(16);
      const bytes = reader.readBytes();
      if (kind === UNRELIABLE) this.tally.add(...this.headingOf(bytes), 8 * bytes.length);
      else segments[kind - FIRST_LANE].push(bytes);
    }
    for (const lane of LANES) this.lanes[lane].measure(segments[lane], this.tally);
  }

  private headingOf(start: Uint8Array): Heading {
    const { game, store } = this.replication;
    try {
      const kind = headingReader.load(start.subarray(0, HEADING_BYTES)).readSmall();
      if (kind >= FIRST_EVENT) return [EVENTS, game.events[kind - FIRST_EVENT].name];
      if (kind === REPLY) return [REPLIES, "to requests"];
      if (kind === STREAM) return [STREAMS, this.readStreamName()];
      if (kind === LARGE_ENTITY) {
        headingReader.read(16);
        return [store.pages[readNotice(headingReader).slot >>> 5].type.name, "(whole, in bulk)"];
      }
    } catch (error) {
      // A packet can end within a message's first bytes.
      if (!(error instanceof MalformedError)) throw error;
    }
    return [PROTOCOL, "other messages"];
  }

  private readStreamName(): string {
    const isFromSender = headingReader.read(3) < CREDIT;
    const streams = isFromSender ? this.viewer.streams?.outgoing : undefined;
    return streams?.get(headingReader.readSized())?.type.name ?? "(control)";
  }
}
