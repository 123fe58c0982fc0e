import { type Figure, type Flags, rounded } from "../benchmark.ts";
import type { Measurement } from "./measure.ts";
import { measureInTurns, sceneOf } from "./runs.ts";

const REMOTE_IDLE_FACTOR = 10;

export function tickOf({ meanMs, p99Ms }: Measurement): string {
  return `${rounded(meanMs)} ms (p99 ${rounded(p99Ms)})`;
}

export function cpuGain(key: string, ours: Measurement, theirs: Measurement, atLeast: number): Figure {
  return { key, value: theirs.meanMs / ours.meanMs, atLeast, detail: `${tickOf(ours)} against ${tickOf(theirs)}` };
}

function gain(key: string, ours: number, theirs: number, unit: string, atLeast: number): Figure {
  return { key, value: theirs / ours, atLeast, detail: `${rounded(ours)} ${unit} against ${rounded(theirs)} ${unit}` };
}

export function replication(flags: Flags): Figure[] {
  const spreadScene = sceneOf("spread", flags);
  const { spread, spreadPeer, lossy, vast, crowd, crowdPeer, room, roomPeer } = measureInTurns(
    {
      spreadPeer: ["colyseus", spreadScene],
      spread: ["wildwire", spreadScene],
      vast: ["wildwire", { ...spreadScene, remoteIdle: REMOTE_IDLE_FACTOR * spreadScene.idle }],
      lossy: ["wildwire", { ...spreadScene, lossy: true }],
      crowdPeer: ["colyseus", sceneOf("crowd", flags)],
      crowd: ["wildwire", sceneOf("crowd", flags)],
      roomPeer: ["colyseus", sceneOf("room", flags)],
      room: ["wildwire", sceneOf("room", flags)],
    },
    flags.runs,
  );
  return [
    cpuGain("spreadCpuGain", spread, spreadPeer, 10),
    cpuGain("crowdCpuGain", crowd, crowdPeer, 3),
    cpuGain("roomCpuGain", room, roomPeer, 1.2),
    gain("spreadBytesGain", spread.kBps, spreadPeer.kBps, "kB/s", 7),
    gain("crowdBytesGain", crowd.kBps, crowdPeer.kBps, "kB/s", 7),
    gain("roomBytesGain", room.kBps, roomPeer.kBps, "kB/s", 7),
    cpuGain("lossyCpuGain", lossy, spreadPeer, 6),
    gain("lossyBytesGain", lossy.kBps, spreadPeer.kBps, "kB/s", 4),
    gain("decodeGain", 1000 * crowd.decodeMs, 1000 * crowdPeer.decodeMs, "µs", 2),
    gain("memoryGain", spread.memoryMB, spreadPeer.memoryMB, "MB", 2),
    {
      key: "idleGrowth",
      value: vast.meanMs / spread.meanMs,
      atMost: 1.2,
      detail: `${tickOf(vast)} against ${tickOf(spread)}`,
    },
  ];
}
