import type { CAC } from "cac";
import { MAX_BOTS } from "../bots/bots.ts";
import { socketUrl } from "../runtime/dial.ts";
import { loadBotScript } from "./bots/load-script.ts";
import { runLoadTest } from "./bots/load-test.ts";
import { progressLine, reportTable } from "./bots/tables.ts";
import { numberOption, textOption, UsageError } from "./usage.ts";

const LONGEST_SECONDS = 7 * 24 * 3600;

export function addBots(cli: CAC): void {
  cli
    .command("bots <script>", "Play your bot script against your server, and report how it went")
    .option("--url <url>", "Your server, as its clients give it to connect", { default: "ws://127.0.0.1:2567" })
    .option("--count <bots>", "How many bots", { default: 10 })
    .option("--ramp <bots>", "How many start joining each second", { default: 20 })
    .option("--seconds <seconds>", "How long to play once all have joined; Ctrl+C ends it sooner", { default: 30 })
    .option("--room <name>", "The room to join")
    .option("--seed <number>", "The seed of the bots' random numbers", { default: 1 })
    .option("--udp", "Move to UDP if the server offers it. It needs the package node-datachannel")
    .option("--json", "Print the report as JSON")
    .example("  $ wildwire bots src/bot.ts --url ws://localhost:5173/play --count 100")
    .action(playBots);
}

async function playBots(path: string, flags: Readonly<Record<string, unknown>>): Promise<void> {
  const plan = {
    url: urlOption(textOption("--url", flags.url)),
    count: Math.floor(numberOption("--count", flags.count, 1, MAX_BOTS)),
    perSecond: numberOption("--ramp", flags.ramp, 0.001, MAX_BOTS),
    seconds: numberOption("--seconds", flags.seconds, 0, LONGEST_SECONDS),
    room: flags.room === undefined ? undefined : textOption("--room", flags.room),
    seed: numberOption("--seed", flags.seed, 0, 2 ** 31 - 1),
    udp: flags.udp === true,
  };
  const { log } = console;
  // What the script logs must not end up in the JSON.
  if (flags.json) Object.assign(globalThis, { console: new console.Console(process.stderr) });
  const script = await loadBotScript(String(path));

  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interruption.abort());
  const [lineStart, lineEnd] = process.stderr.isTTY ? ["\r\x1b[K", ""] : ["", "\n"];
  const report = await runLoadTest(script, plan, interruption.signal, (progress) => {
    process.stderr.write(lineStart + progressLine(progress) + lineEnd);
  });
  process.stderr.write(lineStart);
  log(flags.json ? JSON.stringify(report, undefined, 2) : reportTable(report));
  // A script's own timers, or a bot that is still joining, must not keep the command running.
  setTimeout(() => process.exit(), 1000).unref();
  if (report.failed > 0) throw new Error(`${report.failed} of ${report.count} bots failed`);
  if (report.joined === 0) throw new Error("it was stopped before any bot had joined");
}

function urlOption(text: string): URL {
  try {
    return socketUrl(text);
  } catch {
    throw new UsageError("--url: it must be a ws, wss, http or https URL, as in ws://localhost:2567");
  }
}
