import type { LaneSender } from "../../link/reliable-lane.ts";
import { PROTOCOL, type Tally } from "./tally.ts";

export type Heading = readonly [group: string, item: string];

/** Follows the messages in one reliable lane's segments, which can begin and end anywhere in a message. */
export class LaneMeter {
  private readonly lane: LaneSender;
  private readonly headingOf: (start: Uint8Array) => Heading;
  private seenBytes: number;
  /** Of the present message. */
  private bytesLeft: number;
  private heading: Heading | undefined = [PROTOCOL, "messages already queued"];
  /** The next message's length, as far as it has been read. */
  private length = 0;
  private lengthBytes = 0;

  constructor(lane: LaneSender, headingOf: (start: Uint8Array) => Heading) {
    this.lane = lane;
    this.headingOf = headingOf;
    this.seenBytes = lane.sentBytes;
    // What is queued ends where a message does, but may begin inside one.
    this.bytesLeft = lane.unsentBytes;
  }

  /** Takes one packet's segments, in which those that are sent again come first. */
  measure(segments: readonly Uint8Array[], tally: Tally): void {
    const freshBytes = this.lane.sentBytes - this.seenBytes;
    let repeatedBytes = segments.reduce((sum, { length }) => sum + length, -freshBytes);
    this.seenBytes = this.lane.sentBytes;
    tally.add(PROTOCOL, "messages sent again", 8 * repeatedBytes);
    for (const segment of segments) {
      if (repeatedBytes > 0) repeatedBytes -= segment.length;
      else this.follow(segment, tally);
    }
  }

  private follow(segment: Uint8Array, tally: Tally): void {
    for (let at = 0; at < segment.length; ) {
      if (this.bytesLeft === 0) {
        this.readLength(segment[at++]);
        tally.add(PROTOCOL, "headers", 8);
        continue;
      }
      const bytes = Math.min(this.bytesLeft, segment.length - at);
      this.heading ??= this.headingOf(segment.subarray(at, at + bytes));
      tally.add(...this.heading, 8 * bytes);
      this.bytesLeft -= bytes;
      at += bytes;
    }
  }

  private readLength(byte: number): void {
    this.length |= (byte & 0x7f) << (7 * this.lengthBytes++);
    if (byte > 0x7f) return;
    this.bytesLeft = this.length;
    this.heading = undefined;
    this.length = 0;
    this.lengthBytes = 0;
  }
}
