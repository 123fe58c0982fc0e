import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { StructField } from "./composite-fields.ts";

type Members = Record<string, unknown>;

/**
 * The fields of a message from a client, followed by zeros up to their weight. An element can take a single bit, yet cost
 * the server an object; with padding, the limits on a client's bytes also bound the time and memory that it can take.
 */
export class PaddedField extends StructField {
  /** @internal */
  override write(writer: BitWriter, stored: Members): void {
    const end = writer.length + 8 * this.weigh(stored);
    super.write(writer, stored);
    while (writer.length < end) writer.write(0, Math.min(32, end - writer.length));
  }

  /** @internal */
  override read(reader: BitReader): Members {
    const start = reader.position;
    const stored = super.read(reader);
    const end = start + 8 * this.weigh(stored);
    while (reader.position < end) reader.read(Math.min(32, end - reader.position));
    return stored;
  }
}
