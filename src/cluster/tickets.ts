// A ticket is "<key>.<game second at which it expires>.<signature>". It is good for one zone, and is used once.

import { createHmac, timingSafeEqual } from "node:crypto";
import { CloseReason } from "../link/goodbye.ts";

const VALID_SECONDS = 15;

function signed(secret: string, zone: string, body: string): string {
  return `${body}.${createHmac("sha256", secret)
    .update(JSON.stringify([zone, body]))
    .digest("base64url")}`;
}

export function ticketFor(secret: string, zone: string, key: string, nowSeconds: number): string {
  return signed(secret, zone, `${key}.${Math.ceil(nowSeconds + VALID_SECONDS)}`);
}

/** Throws a `CloseReason` unless the ticket is good. */
export function keyOf(ticket: string, secret: string, zone: string, nowSeconds: number): string {
  const [key, expires] = ticket.split(".");
  const [given, expected] = [Buffer.from(ticket), Buffer.from(signed(secret, zone, `${key}.${expires}`))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected))
    throw new CloseReason("unauthorised", "The ticket is not for this zone");
  if (Number(expires) < nowSeconds) throw new CloseReason("unauthorised", "The ticket has expired");
  return key;
}
