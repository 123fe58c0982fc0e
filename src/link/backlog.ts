const SMALLEST_BYTES = 2048;
/** A buffer that a burst grew beyond this is given back once the burst has been acknowledged. */
const IDLE_BYTES = 64 * 1024;

/** The bytes of unacknowledged packets, oldest first. In steady use it allocates nothing. */
export class Backlog {
  #bytes = new Uint8Array(SMALLEST_BYTES);
  #start = 0;
  #end = 0;

  push(packet: Uint8Array): void {
    if (this.#end + packet.length > this.#bytes.length) this.#makeRoom(packet.length);
    this.#bytes.set(packet, this.#end);
    this.#end += packet.length;
  }

  /** Forgets the oldest `count` bytes. */
  release(count: number): void {
    this.#start += count;
  }

  /** Valid until the next push. */
  view(): Uint8Array {
    return this.#bytes.subarray(this.#start, this.#end);
  }

  #makeRoom(count: number): void {
    const length = this.#end - this.#start;
    // With half of the buffer left free, each byte is moved at most once on average.
    const neededBytes = 2 * (length + count);
    if (neededBytes <= this.#bytes.length && this.#bytes.length <= Math.max(IDLE_BYTES, 8 * neededBytes)) {
      this.#bytes.copyWithin(0, this.#start, this.#end);
    } else {
      const resized = new Uint8Array(Math.max(SMALLEST_BYTES, Math.ceil(1.5 * neededBytes)));
      resized.set(this.view());
      this.#bytes = resized;
    }
    this.#start = 0;
    this.#end = length;
  }
}
