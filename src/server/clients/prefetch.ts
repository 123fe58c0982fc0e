// Between two ticks a client's objects fall out of the processor's cache, and sending to it would then wait for each in
// turn. Short loops that read them for several clients let those waits overlap.

import { keepReads, prefetchInts } from "../../core/prefetch.ts";
import { BULK_LANE, GAMEPLAY_LANE } from "../../link/messages.ts";
import type { Peer } from "../peer.ts";
import type { Viewer } from "../sending/viewer.ts";

/** Few enough that all they need stays in the nearest caches. */
export const PREFETCH_PEERS = 16;

const viewers: (Viewer | undefined)[] = new Array(PREFETCH_PEERS).fill(undefined);

/** Reads what sending to the next `PREFETCH_PEERS` peers will. It changes nothing. */
export function prefetchPeers(peers: readonly Peer[], from: number, nowMs: number): void {
  let count = 0;
  for (let i = from; i < peers.length && i < from + PREFETCH_PEERS; i++) {
    const { viewer } = peers[i].connection;
    if (viewer !== undefined) viewers[count++] = viewer;
  }
  keepReads(readLists(count) + readBudgets(count) + readLinks(peers, from, nowMs));
  for (let i = 0; i < count; i++) viewers[i] = undefined;
}

function readLists(count: number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const { holdings, deliveries, presence } = viewers[i] as Viewer;
    sum |= holdings.items.length | +presence.isIdle;
    sum |= (deliveries.referenceFor(0)?.items.length ?? 0) | (deliveries.nextToOpen?.runs.items.length ?? 0);
  }
  for (let i = 0; i < count; i++) readLines((viewers[i] as Viewer).holdings);
  for (let i = 0; i < count; i++) {
    const { deliveries } = viewers[i] as Viewer;
    const reference = deliveries.referenceFor(0);
    const next = deliveries.nextToOpen;
    if (reference !== undefined) readLines(reference);
    if (next === undefined) continue;
    readLines(next.runs);
    sum |= next.notices.length;
  }
  return sum;
}

function readLines({ items, length }: { readonly items: Int32Array; readonly length: number }): void {
  prefetchInts(items, 0, length);
}

function readBudgets(count: number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    const { budget } = viewers[i] as Viewer;
    sum += budget.shareBytes + budget.congestion.rateWithin(0);
  }
  return sum;
}

function readLinks(peers: readonly Peer[], from: number, nowMs: number): number {
  let sum = 0;
  for (let i = from; i < peers.length && i < from + PREFETCH_PEERS; i++) {
    const { link, outbox } = peers[i].connection;
    sum += link.roundTripMs + +link.hasRoom + +link.needsProbe(nowMs) + +outbox.isEmpty;
    sum += +link.lane(GAMEPLAY_LANE).hasSegmentToSend + +link.lane(BULK_LANE).hasSegmentToSend;
  }
  return sum;
}
