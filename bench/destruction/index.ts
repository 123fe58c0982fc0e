import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { type Figure, type Flags, median, rounded } from "../benchmark.ts";
import type { Round } from "./colliding.ts";
import type { Workloads } from "./program.ts";

const SCENES = ["block", "building"] as const;
/** The joins are after each thousand hits. */
const TEN_THOUSAND = 9;

function run<Name extends keyof Workloads>(
  name: Name,
  ...args: Parameters<Workloads[Name]>
): Awaited<ReturnType<Workloads[Name]>> {
  const program = fileURLToPath(new URL("./program.ts", import.meta.url));
  const flags = [...process.execArgv, "--expose-gc", program, JSON.stringify([name, ...args])];
  return JSON.parse(execFileSync(process.execPath, flags, { timeout: 120_000 }).toString());
}

function colliderFigures({ seed, runs }: Flags): Figure[] {
  const scenes = SCENES.map((scene) => ({
    scene,
    ours: run("collide", "wildwire", scene, seed, runs),
    baseline: run("collide", "baseline", scene, seed, runs),
  }));
  type Result = (typeof scenes)[number]["ours"];
  const typical = (key: keyof Round) => (result: Result) => median(result.rounds.map((round) => round[key]));
  function gain(key: string, read: (result: Result) => number, unit: string, atLeast?: number): Figure {
    const value = Math.min(...scenes.map(({ ours, baseline }) => read(baseline) / read(ours)));
    const each = scenes.map(
      ({ scene, ours, baseline }) => `${scene} ${rounded(read(ours))} against ${rounded(read(baseline))}${unit}`,
    );
    return { key, value, atLeast, detail: each.join("; ") };
  }
  return [
    gain("buildGain", typical("buildMs"), " ms", 6),
    gain("carveGain", typical("carveMs"), " ms", 2),
    gain("carveP99Gain", typical("carveP99Ms"), " ms"),
    gain("boxGain", typical("boxes"), "", 100),
    gain("carvedBoxGain", typical("carvedBoxes"), ""),
    gain("memoryGain", ({ bytes }) => bytes / 1e6, " MB", 20),
  ];
}

function trafficFigures({ seed }: Flags): Figure[] {
  const cases = SCENES.flatMap((scene) =>
    (["aimed", "scattered"] as const).map((pattern) => ({
      name: `${scene} ${pattern}`,
      ...run("traffic", scene, pattern, seed),
    })),
  );
  function worst(key: string, read: (each: (typeof cases)[number]) => number, atMost?: number): Figure {
    const detail = cases.map((each) => `${each.name} ${rounded(read(each))}`).join("; ");
    return { key, value: Math.max(...cases.map(read)), atMost, detail };
  }
  return [
    worst("bytesPerHit", ({ bytesPerHit }) => bytesPerHit, 24),
    worst("joinKB", ({ joinBytes }) => joinBytes[TEN_THOUSAND] / 1000, 64),
    worst("joinPeakKB", ({ joinBytes }) => Math.max(...joinBytes) / 1000, 64),
    worst("joinGrowth", ({ joinBytes }) => (joinBytes.at(-1) as number) / joinBytes[TEN_THOUSAND]),
  ];
}

function collapseFigures({ runs }: Flags): Figure[] {
  const [cold, ...warm] = run("collapse", "building", runs);
  const worsts = warm.map(({ worstMs }) => worstMs);
  const detail = `${cold.pieces} pieces in ${rounded(cold.seconds)} s, for ${rounded(cold.bytes / 1000)} kB to a viewer`;
  return [
    {
      key: "collapseWorstTickMs",
      value: median(worsts),
      detail: `worst run ${rounded(Math.max(...worsts))}; ${detail}`,
    },
    { key: "collapseMeanTickMs", value: median(warm.map(({ meanMs }) => meanMs)) },
    { key: "collapseColdTickMs", value: cold.worstMs, detail: "the worst tick of a process's first collapse" },
  ];
}

export function destruction(flags: Flags): Figure[] {
  return [...colliderFigures(flags), ...trafficFigures(flags), ...collapseFigures(flags)];
}
