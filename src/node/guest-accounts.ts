import { createHash } from "node:crypto";
import type { Greeting } from "../runtime/greeting.ts";
import type { Server } from "../server/server.ts";

/** The account of a client that the auth hook gave none. It is a hash, so no log or save holds what logs in to it. */
export function guestAccount(
  { guest, tab, fromTab = 0 }: Greeting,
  server: Server,
): { account?: string; tab?: number } {
  if (guest === undefined) return {};
  const accountAt = (number: number): string =>
    `guest:${createHash("sha256").update(`${number} ${guest}`).digest("base64url").slice(0, 22)}`;
  let chosen = tab ?? fromTab | 0;
  while (tab === undefined && server.clients.logins.isPlaying(accountAt(chosen))) chosen++;
  return { account: accountAt(chosen), tab: chosen };
}
