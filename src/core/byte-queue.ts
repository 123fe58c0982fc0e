const IDLE_CAPACITY = 4096;
/** A buffer that a burst grew beyond this shrinks once the burst has passed, even if the queue is never empty. */
const BUSY_CAPACITY = 64 * 1024;

/** A first-in, first-out queue of bytes. In steady use it allocates nothing. */
export class ByteQueue {
  #bytes = new Uint8Array(0);
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  /** The byte `index` places from the front. */
  at(index: number): number {
    return this.#bytes[this.#start + index];
  }

  pushByte(byte: number): void {
    this.#makeRoom(1);
    this.#bytes[this.#end++] = byte;
  }

  push(bytes: Uint8Array): void {
    this.#makeRoom(bytes.length);
    this.#bytes.set(bytes, this.#end);
    this.#end += bytes.length;
  }

  /** All that it holds, valid until the next push. */
  view(): Uint8Array {
    return this.#bytes.subarray(this.#start, this.#end);
  }

  /** Forgets `count` bytes at the front, and keeps their room. */
  skip(count: number): void {
    this.#start += count;
  }

  /** Removes `count` bytes from the front. The result is valid until the next push. */
  take(count: number): Uint8Array {
    const taken = this.#bytes.subarray(this.#start, this.#start + count);
    this.#start += count;
    if (this.#start === this.#end) {
      this.#start = 0;
      this.#end = 0;
      if (this.#bytes.length > IDLE_CAPACITY) this.#bytes = new Uint8Array(0);
    }
    return taken;
  }

  #makeRoom(count: number): void {
    if (this.#end + count <= this.#bytes.length) return;
    const length = this.length;
    // With half of the buffer left free, each byte is moved at most once on average.
    const neededBytes = Math.max(64, 2 * (length + count));
    if (neededBytes <= this.#bytes.length && this.#bytes.length <= Math.max(BUSY_CAPACITY, 8 * neededBytes)) {
      this.#bytes.copyWithin(0, this.#start, this.#end);
    } else {
      const resized = new Uint8Array(1.5 * neededBytes);
      resized.set(this.view());
      this.#bytes = resized;
    }
    this.#start = 0;
    this.#end = length;
  }
}
