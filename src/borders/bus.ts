import type { Unsubscribe } from "../core/hooks.ts";

/** The longest message that a zone sends. */
export const MAX_BUS_MESSAGE_BYTES = 256 * 1024;

/** Carries one zone's messages to the others. It may lose, repeat and reorder them, but may not change them. */
export interface Bus {
  /** It may keep `message`. It must not throw, wait, or deliver from inside this call. */
  send(toZone: string, message: Uint8Array): void;
  /** Starts handing over the messages for this zone. `receive` may keep them, and runs none of the game's code. */
  listen(receive: (message: Uint8Array) => void): Unsubscribe;
}
