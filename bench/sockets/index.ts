import { type Figure, type Flags, median, rounded } from "../benchmark.ts";
import { resultOf, sceneOf } from "../replication/runs.ts";
import type { Job, Measurement } from "./measure.ts";
import type { Capacity } from "./search.ts";
import type { Side } from "./sides.ts";

/** These run in real time, so there is time for fewer. */
const MOST_RUNS = 3;
const WARM_UP_TICKS = 40;
const MOST_CLIENTS = 4000;
/** Bots that are this busy may be what failed. */
const SATURATED = 0.9;

function describe({ held, failed }: Capacity): string {
  const holding = held ? `${held.clients} (p99 ${rounded(held.p99Ms)} ms)` : "none";
  if (failed === undefined) return `${holding}, a lower bound: no count failed`;
  const caveat = failed.botsBusy > SATURATED ? ", a lower bound: the bots were saturated" : "";
  return `${holding}, not ${failed.clients} (p99 ${rounded(failed.p99Ms)} ms, ${rounded(failed.kBps)} kB/s)${caveat}`;
}

export function sockets(flags: Flags): Figure[] {
  const spread = sceneOf("spread", flags);
  const { clients } = spread;
  const mostClients = Math.max(clients, Math.min(MOST_CLIENTS, spread.movers));
  const measure = (side: Side, searches: boolean): Measurement => {
    const scene = { ...spread, clients: searches ? mostClients : clients, warmUpTicks: WARM_UP_TICKS };
    return resultOf(
      new URL("measure.ts", import.meta.url),
      JSON.stringify({ side, scene, clients, searches } satisfies Job),
    );
  };
  // The first run of each side goes on to search.
  const runs = Array.from({ length: Math.min(flags.runs, MOST_RUNS) }, (_, run) => ({
    colyseus: measure("colyseus", run === 0),
    websocket: measure("websocket", run === 0),
  }));
  const firsts = { ...runs[0], webrtc: measure("webrtc", true) };

  const medianOf = (side: "colyseus" | "websocket", key: "cpuMs" | "p99Ms"): number =>
    median(runs.map((run) => run[side].load[key]));
  const cpuOf = (side: "colyseus" | "websocket"): string =>
    `${rounded(medianOf(side, "cpuMs"))} ms a tick (p99 ${rounded(medianOf(side, "p99Ms"))})`;
  const heldBy = (side: Side): number => firsts[side].held?.clients ?? 0;
  const count = (side: Side): Figure => ({
    key: `${side}ClientsHeld`,
    value: heldBy(side),
    detail: describe(firsts[side]),
  });
  return [
    {
      key: "serverCpuGain",
      value: medianOf("colyseus", "cpuMs") / medianOf("websocket", "cpuMs"),
      atLeast: 3,
      detail: `${cpuOf("websocket")} against ${cpuOf("colyseus")}; WebRTC ${rounded(firsts.webrtc.load.cpuMs)} ms`,
    },
    {
      key: "clientsHeldGain",
      // A baseline that held none gives no ratio.
      value: heldBy("websocket") / (heldBy("colyseus") || Number.NaN),
      atLeast: 2.5,
      detail: `${heldBy("websocket")} against ${heldBy("colyseus")}`,
    },
    count("websocket"),
    count("webrtc"),
    count("colyseus"),
    { key: "clientGzipKB", value: resultOf<number>(new URL("bundle.ts", import.meta.url)) / 1000, atMost: 30 },
  ];
}
