import type { TickTimes } from "../../server/monitor/stopwatch.ts";
import { byId, fillTable, type Row, setText } from "./elements.ts";
import { byteRate, colorAt, GREY, percent, short, sum } from "./format.ts";
import type { BandwidthView, TicksView, WorldView } from "./messages.ts";
import { PLOT_SECONDS, Plot, type Series } from "./plot.ts";

/** The table is a mean over this long, so that it can be read. */
const TABLE_SECONDS = 3;
const MAX_PLOTTED = 6;

interface Sample {
  readonly atSeconds: number;
  readonly ticks: TicksView;
  /** These are the chosen player's, and are dropped when another is chosen. */
  bandwidth?: BandwidthView;
  roundTripMs?: number;
  loss?: number;
}

/** Bytes by group, or by item within one group, the largest first. */
function bytesBy(views: readonly (BandwidthView | undefined)[], within?: string): Map<string, number> {
  const totals = new Map<string, number>();
  for (const [group, item, bytes] of views.flatMap((view) => view?.shares ?? [])) {
    const name = within === undefined ? group : item;
    if (within === undefined || group === within) totals.set(name, (totals.get(name) ?? 0) + bytes);
  }
  return new Map([...totals].sort(([, a], [, b]) => b - a));
}

function meanOf(values: readonly (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length > 0 ? sum(known) / known.length : undefined;
}

/** The three plots, and the table of bandwidth. */
export class Trends {
  private samples: Sample[] = [];
  private world: WorldView | undefined = undefined;
  /** The type, or other group, whose fields are shown. */
  private openGroup: string | undefined = undefined;
  private readonly tickPlot = new Plot("tick-plot");
  private readonly bandwidthPlot = new Plot("bandwidth-plot");
  private readonly linkPlot = new Plot("link-plot");

  add(world: WorldView): void {
    const atSeconds = performance.now() / 1000;
    const players = (world.player ? [world.player] : world.players).filter(({ transport }) => transport !== "away");
    if (world.id !== this.world?.id) this.samples = [];
    if (world.player?.id !== this.world?.player?.id)
      this.samples = this.samples.map(({ atSeconds, ticks }) => ({ atSeconds, ticks }));
    this.samples = this.samples.filter((sample) => sample.atSeconds > atSeconds - PLOT_SECONDS);
    this.samples.push({
      atSeconds,
      ticks: world.ticks,
      bandwidth: world.bandwidth.seconds > 0 ? world.bandwidth : undefined,
      roundTripMs: meanOf(players.map(({ roundTripMs }) => roundTripMs)),
      loss: meanOf(players.map(({ loss }) => loss)),
    });
    this.world = world;
    const times = this.samples.map((sample) => sample.atSeconds - atSeconds);
    this.plotTicks(world, times);
    this.plotBandwidth(world, times);
    this.plotLink(world, times);
    this.fillBandwidth(world, times);
  }

  private plotTicks({ tickRate }: WorldView, times: number[]): void {
    const { samples } = this;
    const phases = Object.keys(samples.find(({ ticks }) => ticks.meanMs)?.ticks.meanMs ?? {}) as (keyof TickTimes)[];
    const worstMs = Math.max(...samples.map(({ ticks }) => ticks.worstMs));
    this.tickPlot.show(
      `Tick, ms (worst ${short(worstMs)}, limit ${short(1000 / tickRate)})`,
      times,
      phases.map((phase, index) => ({
        label: phase,
        color: colorAt(index),
        style: "area",
        values: samples.map(({ ticks }) => ticks.meanMs?.[phase]),
      })),
    );
  }

  private plotBandwidth(world: WorldView, times: number[]): void {
    const { openGroup } = this;
    const views = this.samples.map(({ bandwidth }) => bandwidth);
    const names = [...bytesBy(views, openGroup).keys()];
    const totals = views.map((view) => bytesBy([view], openGroup));
    const seriesOf = (label: string, color: string, summed: string[]): Series => ({
      label,
      color,
      style: "area",
      values: views.map(
        (view, at) => view && sum(summed.map((name) => totals[at].get(name) ?? 0)) / view.seconds / 1000,
      ),
    });
    // In order of name, so that areas do not swap places as they grow and shrink.
    const series = names
      .slice(0, MAX_PLOTTED)
      .sort()
      .map((name, index) => seriesOf(name, openGroup === undefined ? groupColor(world, name) : colorAt(index), [name]));
    if (names.length > MAX_PLOTTED) series.push(seriesOf("the rest", "#4c5666", names.slice(MAX_PLOTTED)));
    this.bandwidthPlot.show(
      `${openGroup ? `${openGroup} by ${openGroup.startsWith("(") ? "name" : "field"}` : "Bandwidth by type"}, kB/s`,
      times,
      series,
    );
  }

  private plotLink({ player }: WorldView, times: number[]): void {
    const { samples } = this;
    this.linkPlot.show(`Round trip, ms, and loss: ${player ? player.name : "mean"}`, times, [
      { label: "round trip", color: "#62b6ff", style: "line", values: samples.map(({ roundTripMs }) => roundTripMs) },
      { label: "loss", color: "#ff9666", style: "share", values: samples.map(({ loss }) => loss && 100 * loss) },
    ]);
  }

  private fillBandwidth(world: WorldView, times: number[]): void {
    const views = this.samples.flatMap(({ bandwidth }, at) => (times[at] > -TABLE_SECONDS && bandwidth) || []);
    const total = (key: "seconds" | "bytes" | "decodedBytes"): number => sum(views.map((view) => view[key]));
    const [seconds, all] = [total("seconds") || 1, total("bytes")];
    const rowOf = (name: string, bytes: number): Row => ({
      cells: [name, byteRate(bytes / seconds), percent(bytes / all)],
      share: bytes / all,
    });
    const rows = [...bytesBy(views)].flatMap(([group, bytes]): Row[] => {
      const isOpen = group === this.openGroup;
      const onClick = (): void => {
        this.openGroup = isOpen ? undefined : group;
        this.fillBandwidth(world, times);
        this.plotBandwidth(world, times);
      };
      const items = isOpen ? [...bytesBy(views, group)] : [];
      return [
        { ...rowOf(group, bytes), key: group, color: groupColor(world, group), looks: { chosen: isOpen }, onClick },
        ...items.map(([item, part]) => ({ ...rowOf(item, part), key: `${group} ${item}`, looks: { nested: true } })),
      ];
    });
    const decoded = total("decodedBytes") / (all || 1);
    const sampled = all > 0 && decoded < 0.995 ? ` Shares come from ${short(100 * decoded)}% of the bytes.` : "";
    fillTable("bandwidth", rows);
    setText(byId("bandwidth-title"), `${byteRate(all / seconds)} to ${world.player?.name ?? "all players"}`);
    setText(byId("bandwidth-note"), all > 0 ? `Click a row for its fields.${sampled}` : "Nothing is being sent.");
  }
}

const OTHER_COLORS: Readonly<Record<string, string>> = {
  "(events)": "#e6e9ef",
  "(streams)": "#3f8f9c",
  "(replies)": "#a8795a",
};

function groupColor({ types }: WorldView, group: string): string {
  const index = types.findIndex(({ name }) => name === group);
  return index >= 0 ? colorAt(index) : (OTHER_COLORS[group] ?? GREY);
}
