import { type Guest, randomSecret } from "../runtime/guest.ts";

/** A program has nowhere of its own to keep a secret, so this guest lasts as long as its client. */
export function guestAt(_host: string): Guest {
  return { secret: randomSecret(), tab: undefined };
}
