import { Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { CloseReason } from "../link/goodbye.ts";
import type { TransportKind } from "../link/transport.ts";
import type { Client } from "./client.ts";
import { type Snapshot, snapshotOf } from "./snapshot.ts";

/** A value that can be subscribed to. Both functions work unbound, as React's `useSyncExternalStore` needs. */
export interface Watch<Value> {
  /** Calls `listener` whenever the snapshot has become a different one. */
  readonly subscribe: (listener: (snapshot: Value) => unknown) => Unsubscribe;
  /** The same object for as long as nothing in it has changed. */
  readonly getSnapshot: () => Value;
}

/** What a banner needs to know about a connection. */
export interface ConnectionState {
  readonly status: "connecting" | "connected" | "away" | "closed";
  readonly transport: TransportKind;
  readonly closeReason: CloseReason | undefined;
}

/** A tick can come as many packets, and a picture of each would never be seen. */
const SHORTEST_GAP_MS = 15;

/**
 * Follows whatever `select` reads from a client, for a HUD. While there are subscribers, `select` runs about once a frame
 * in which anything happened, and every 100 ms. Without any it runs only for `getSnapshot`, and nothing needs disposing of.
 */
export function watch<Value>(client: Client, select: () => Value): Watch<Snapshot<Value>> {
  const listeners = new Hooks<[Snapshot<Value>]>("a watch's listener", client.lifecycle.report);
  let snapshot: Snapshot<Value>;
  let reviewedAtMs = -Infinity;
  let isDue = false;
  let stops: Unsubscribe[] = [];

  function read(): Snapshot<Value> {
    snapshot = snapshotOf(select(), snapshot) as Snapshot<Value>;
    return snapshot;
  }

  function update(nowMs: number): void {
    isDue = true;
    if (nowMs - reviewedAtMs >= SHORTEST_GAP_MS) review();
  }

  function review(): void {
    isDue = false;
    reviewedAtMs = client.host.now();
    if (!Object.is(snapshot, read())) listeners.call(snapshot);
  }

  function subscribe(listener: (snapshot: Snapshot<Value>) => unknown): Unsubscribe {
    if (listeners.isEmpty) {
      read();
      // A client that has closed gets no more updates.
      stops = [
        client.onUpdate(update),
        client.onFrame(() => isDue && review()),
        client.onAway(review),
        client.onDisconnect(review),
      ];
    }
    const remove = listeners.add(listener);
    return () => {
      remove();
      if (listeners.isEmpty) for (const stop of stops.splice(0)) stop();
    };
  }

  return { subscribe, getSnapshot: () => (listeners.isEmpty ? read() : snapshot) };
}

/** Follows whether a client is connected, away or closed. */
export function watchConnection(client: Client): Watch<ConnectionState> {
  return watch(client, () => ({
    status: statusOf(client),
    transport: client.transport,
    closeReason: client.closeReason,
  }));
}

function statusOf({ closeReason, away, connected }: Client): ConnectionState["status"] {
  if (closeReason !== undefined) return "closed";
  if (away) return "away";
  return connected ? "connected" : "connecting";
}
