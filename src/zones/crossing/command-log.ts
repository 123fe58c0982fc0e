import { MAX_QUEUED_BYTES } from "../../link/link.ts";

/** As many as a server lets wait. */
const MAX_KEPT = 1024;

/** A client's latest reliable commands, since the server that it leaves may not have handled them all. */
export class CommandLog {
  private readonly messages: Uint8Array[] = [];
  private bytes = 0;
  /** How many were sent before the oldest that is kept. */
  private forgotten = 0;

  add(message: Uint8Array): void {
    this.messages.push(message.slice());
    this.bytes += message.length;
    while (this.messages.length > MAX_KEPT || this.bytes > MAX_QUEUED_BYTES) {
      this.bytes -= (this.messages.shift() as Uint8Array).length;
      this.forgotten++;
    }
  }

  /** Whether all that came after the first `handled` are still here. */
  reachesBackTo(handled: number): boolean {
    return handled >= this.forgotten;
  }

  /** Takes out those after the first `handled`, and counts on from there. */
  takeAfter(handled: number): Uint8Array[] {
    const unhandled = this.messages.splice(0).slice(handled - this.forgotten);
    this.bytes = 0;
    this.forgotten = handled;
    return unhandled;
  }
}
