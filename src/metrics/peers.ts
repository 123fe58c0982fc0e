import type { CloseCode } from "../link/goodbye.ts";
import type { Link } from "../link/link.ts";
import type { TransportKind } from "../link/transport.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { type Catalogue, perServer } from "./catalogue.ts";

const ROUND_TRIP_BUCKETS = [0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1];
const TRANSPORTS: readonly TransportKind[] = ["websocket", "udp", "local", "custom", "none"];
/** The rare ones count as "other". */
const LEAVE_CODES: readonly CloseCode[] = [
  "left",
  "lost",
  "timeout",
  "kicked",
  "replaced",
  "shutdown",
  "restart",
  "malformed",
  "limit",
  "error",
];

const BYTE_COUNTS: readonly (readonly [name: string, help: string, read: (link: Link) => number])[] = [
  ["sent", "Bytes sent to clients, without the transport's headers", (link) => link.bytesSent],
  ["received", "Bytes received from clients, without the transport's headers", (link) => link.bytesReceived],
  ["lost", "Bytes sent in datagrams that did not arrive", (link) => link.feedback.lostBytes],
];

export function exportPeers(catalogue: Catalogue): void {
  catalogue.gauge(
    { name: "wildwire_peers", help: 'Clients that have joined; "none" are away', label: "transport" },
    ({ peers }) => TRANSPORTS.map((kind) => [kind, sumOver(peers, ({ transport }) => Number(transport === kind))]),
  );
  catalogue.gauge({ name: "wildwire_streams", help: "Streams under way", label: "direction" }, ({ peers }) => [
    ["sending", sumOver(peers, ({ connection }) => connection.viewer?.streams?.outgoing.size ?? 0)],
    ["receiving", sumOver(peers, ({ connection }) => connection.viewer?.streams?.incoming.size ?? 0)],
  ]);
  exportComingsAndGoings(catalogue);
  exportBytes(catalogue);
  exportRoundTrips(catalogue);
}

function exportComingsAndGoings(catalogue: Catalogue): void {
  const leavesOf = perServer(() => new Map([...LEAVE_CODES, "other"].map((code) => [code, 0])));
  const joinsOf = perServer(() => ({ count: 0 }));
  catalogue.counter({ name: "wildwire_joins_total", help: "Clients that joined" }, (server) => joinsOf(server).count);
  catalogue.watch((server) => {
    joinsOf(server).count = server.peers.length;
    return [server.onJoin(() => joinsOf(server).count++)];
  });
  catalogue.counter({ name: "wildwire_leaves_total", help: "Clients that left", label: "code" }, leavesOf);
  catalogue.watch((server) => [
    server.onLeave((_, { code }) => {
      const leaves = leavesOf(server);
      const value = leaves.has(code) ? code : "other";
      leaves.set(value, (leaves.get(value) as number) + 1);
    }),
  ]);
}

function exportBytes(catalogue: Catalogue): void {
  for (const [name, help, read] of BYTE_COUNTS) {
    const totalOf = perServer(() => ({ bytes: 0 }));
    // A peer can go to another zone and come back on the same link, and a counter may never fall or count twice.
    const counted = new WeakMap<Link, number>();
    const count = (server: Server, { connection: { link } }: Peer): void => {
      totalOf(server).bytes += read(link) - (counted.get(link) ?? 0);
      counted.set(link, read(link));
    };
    catalogue.counter({ name: `wildwire_${name}_bytes_total`, help }, (server) => {
      for (const peer of server.peers) count(server, peer);
      return totalOf(server).bytes;
    });
    catalogue.watch((server) => [server.onDepart((peer) => count(server, peer))]);
  }
}

function exportRoundTrips(catalogue: Catalogue): void {
  const series = { name: "wildwire_round_trip_seconds", help: "Each client's round trip, taken every 5 s" };
  const roundTrips = catalogue.histogram(series, ROUND_TRIP_BUCKETS);
  catalogue.watch((server) => [
    server.every(5, () => {
      for (const { away, roundTripMs } of server.peers) if (!away) roundTrips.observe(roundTripMs / 1000);
    }),
  ]);
}

function sumOver(peers: readonly Peer[], read: (peer: Peer) => number): number {
  return peers.reduce((sum, peer) => sum + read(peer), 0);
}
