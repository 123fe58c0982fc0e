import { type Figure, type Flags, rounded } from "./benchmark.ts";
import { containerBytes } from "./containers.ts";
import { measureFairness } from "./fairness.ts";
import { cpuGain } from "./replication/index.ts";
import { measureInTurns, sceneOf } from "./replication/runs.ts";

const BUDGET_BYTES_PER_SECOND = 16_000;

export function budget(flags: Flags): Figure[] {
  const crowd = sceneOf("crowd", flags);
  const scene = { ...crowd, budgetBytesPerSecond: BUDGET_BYTES_PER_SECOND };
  const { ours, peer } = measureInTurns({ peer: ["colyseus", crowd], ours: ["wildwire", scene] }, flags.runs);
  const byPriority = measureFairness(scene, false);
  const inTurn = measureFairness(scene, true);
  const gated = containerBytes(flags.seed, true);
  const shared = containerBytes(flags.seed, false);
  const centimetres = (metres: number): string => `${rounded(100 * metres)} cm`;
  return [
    {
      key: "overBudget",
      value: byPriority.mostBytesInASecond / BUDGET_BYTES_PER_SECOND,
      atMost: 1.05,
      detail: `${byPriority.mostBytesInASecond} bytes against ${BUDGET_BYTES_PER_SECOND} bytes`,
    },
    {
      key: "nearErrorGain",
      value: inTurn.nearErrorMetres / byPriority.nearErrorMetres,
      atLeast: 2,
      detail: `${centimetres(byPriority.nearErrorMetres)} against ${centimetres(inTurn.nearErrorMetres)} for round robin`,
    },
    { key: "longestWaitSeconds", value: byPriority.longestWaitSeconds, atMost: 2 },
    cpuGain("cpuGain", ours, peer, 0.5),
    {
      key: "containerBytesGain",
      value: shared / gated,
      atLeast: 10,
      detail: `${rounded(gated / 1000)} kB/s against ${rounded(shared / 1000)} kB/s`,
    },
  ];
}
