import { type Figure, type Flags, median, rounded, runProgram } from "../benchmark.ts";
import type { Costs } from "./costs.ts";
import { FORGERIES } from "./forged.ts";
import type { Tally } from "./honest.ts";
import type { Workloads } from "./program.ts";

function run<Name extends keyof Workloads>(name: Name, flags: Flags): Awaited<ReturnType<Workloads[Name]>> {
  return runProgram(new URL("./program.ts", import.meta.url), name, flags);
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function share(key: string, tallies: readonly Tally[], atLeast?: number): Figure {
  const [accepted, seen] = [sum(tallies.map((tally) => tally.accepted)), sum(tallies.map((tally) => tally.seen))];
  return { key, value: accepted / seen, atLeast, detail: `${accepted} of ${seen} hits` };
}

export function abilities(flags: Flags): Figure[] {
  const { rewound, present, ordered } = run("honest", flags);
  const { control, forged } = run("forged", flags);
  if (control.accepted < 0.9 * control.sent || forged.some(({ sent }) => sent === 0))
    throw new Error("The modified client's claims fail even when nothing in them is forged");
  const pairs = Array.from({ length: flags.runs }, () => ({
    bare: run("bare", flags),
    waiting: run("waiting", flags),
  }));
  const typical = (scene: "bare" | "waiting", key: keyof Costs): number =>
    median(pairs.map((pair) => pair[scene][key]));
  const [bareUs, waitingUs] = [typical("bare", "tickUs"), typical("waiting", "tickUs")];
  return [
    share("honestAccepted", rewound, 0.99),
    share("unrewoundAccepted", present),
    share("orderedAccepted", ordered),
    {
      key: "forgedAccepted",
      value: sum(forged.map(({ accepted }) => accepted)),
      atMost: 0,
      detail: FORGERIES.map((name, i) => `${name} ${forged[i].accepted}/${forged[i].sent}`).join(", "),
    },
    {
      key: "idleEffectGrowth",
      value: waitingUs / bareUs,
      atMost: 1.2,
      detail: `${rounded(waitingUs)} µs against ${rounded(bareUs)} µs`,
    },
    {
      key: "attackerUpKBps",
      value: median(rewound.map((tally) => tally.upBytesPerSecond)) / 1000,
      detail: "with movement",
    },
    { key: "actorSpawnUs", value: typical("bare", "spawnUs") },
    {
      key: "actorBytes",
      value: typical("bare", "actorBytes"),
      detail: `${rounded(typical("waiting", "actorBytes"))} with an effect`,
    },
    { key: "effectApplyUs", value: typical("bare", "applyUs"), detail: "instant damage with a cue" },
    { key: "swingUs", value: typical("bare", "swingUs"), detail: "an AI's activation, wait, trace and damage" },
  ];
}
