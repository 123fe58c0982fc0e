import { createHash, timingSafeEqual } from "node:crypto";

const SHORTEST_LENGTH = 16;
const LONGEST_LENGTH = 512;

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();

/** A token that is kept only as its digest, so nothing can print it, and comparing takes the same time for any guess. */
export class Secret {
  readonly #digest: Buffer;

  constructor(token: string) {
    // A token read from a file ends in a line break, which nobody types.
    const trimmed = typeof token === "string" ? token.trim() : "";
    if (trimmed.length < SHORTEST_LENGTH || trimmed.length > LONGEST_LENGTH) {
      const lengths = `${SHORTEST_LENGTH} to ${LONGEST_LENGTH} characters`;
      throw new TypeError(`token: give a secret of ${lengths}, such as what "openssl rand -hex 16" prints`);
    }
    this.#digest = digestOf(trimmed);
  }

  matches(guess: string): boolean {
    return timingSafeEqual(this.#digest, digestOf(guess.trim()));
  }
}
