const IDLE_CAPACITY = 4096;

/** A first-in, first-out queue of bytes. */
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
    const roomy = new Uint8Array(Math.max(64, 2 * (length + count)));
    roomy.set(this.#bytes.subarray(this.#start, this.#end));
    this.#bytes = roomy;
    this.#start = 0;
    this.#end = length;
  }
}
