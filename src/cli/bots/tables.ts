import type { Failures, Progress, Report, Spread } from "./tally.ts";

const BUSY_SHARE = 0.8;
const STACK_LINES = 3;

export function progressLine(progress: Progress): string {
  const { seconds, playing, count, away, failed, roundTripMs, receivedBytesPerSecond } = progress;
  const bots = `${playing}/${count} playing, ${away} away, ${failed} failed`;
  return `${seconds.toFixed(0).padStart(4)} s  ${bots}  ${roundTripMs.toFixed(0)} ms  ${rate(receivedBytesPerSecond)}`;
}

export function reportTable(report: Report): string {
  const rows = [
    ["Bots", `${report.joined} of ${report.count} joined, ${report.failed} failed, in ${report.seconds} s`],
    ["Connections lost", report.connectionsLost],
    ["Time to join", spread(report.joinMs, " ms")],
    ["Round trip", spread(report.roundTripMs, " ms")],
    ["Entities in view", spread(report.entitiesInView, "")],
    ["Each bot received", rate(report.receivedBytesPerSecond)],
    ["Each bot sent", rate(report.sentBytesPerSecond)],
    ["This process", `${Math.round(100 * report.busyShare)}% busy`],
  ];
  const lines = rows.map(([name, value]) => `${String(name).padEnd(19)}${value}`);
  if (report.busyShare > BUSY_SHARE)
    lines.push("", "The bots could hardly keep up, so these times are partly theirs. Run fewer in each process.");
  return [...lines, ...report.failures.flatMap(failureLines)].join("\n");
}

function failureLines({ bots, stage, code, message, stack = "", advice }: Failures): string[] {
  const when = { joining: "could not join", playing: "lost the server", script: "threw" }[stage];
  const frames = stack.split("\n").filter((line) => /^\s+at /.test(line));
  // A server words the reason, and must not be able to steer the terminal with it.
  const heading = `${bots} ${when}${code ? ` (${code})` : ""}: ${message}`.replace(/\p{Cc}/gu, " ");
  return ["", heading, ...frames.slice(0, STACK_LINES), ...(advice ? [`  ${advice}`] : [])];
}

function spread(values: Spread | null, unit: string): string {
  return values
    ? `median ${values.median}${unit}, 99% ${values.p99}${unit}, most ${values.max}${unit}`
    : "not measured";
}

function rate(bytesPerSecond: number): string {
  return `${(bytesPerSecond / 1000).toFixed(2)} kB/s`;
}
