// A slow, obvious account of what a client must hold, to compare the real thing against.

import { expect } from "vitest";

const LEAVE_FACTOR = 1.1;

function placeOf(entity) {
  const { x, y, z } = entity.position;
  return z === undefined ? [x, 0, y] : [x, y, z];
}

export function distance(a, b) {
  const [from, to] = [placeOf(a), placeOf(b)];
  return Math.hypot(...from.map((part, i) => part - to[i]));
}

export function peerOf(entity) {
  let { owner } = entity;
  while (owner !== undefined && "alive" in owner) owner = owner.owner;
  return owner;
}

/** "must", "may" (in the band of hysteresis) or "must not". */
export function visibility(peer, viewpoint, entity, cullDistance) {
  if (cullDistance === Infinity || peerOf(entity) === peer || peer.viewTarget === entity) return "must";
  if (viewpoint === undefined) return "must not";
  const metres = distance(viewpoint, entity);
  // Moves below the precision of a position are not looked at.
  if (metres <= cullDistance - 0.05) return "must";
  return metres > LEAVE_FACTOR * cullDistance + 0.05 ? "must not" : "may";
}

/** Compares a client's value with the server's. Numbers may differ by `tolerance`; references go by who is in view. */
export function expectMirrored(client, mirrored, original, tolerance, path) {
  if (original?.alive !== undefined) {
    expect(mirrored, path).toBe(client.get(original));
  } else if (typeof original === "number") {
    if (!(Math.abs(mirrored - original) <= tolerance)) expect(mirrored, path).toBe(original);
  } else if (typeof original === "object" && !(original instanceof Uint8Array)) {
    for (const name of Object.keys(original)) {
      expectMirrored(client, mirrored?.[name], original[name], tolerance, `${path}.${name}`);
    }
  } else if (mirrored !== original) {
    expect(mirrored, path).toEqual(original);
  }
}
