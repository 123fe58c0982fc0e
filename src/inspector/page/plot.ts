import type Chart from "uplot";
import { byId, setText } from "./elements.ts";
import { short } from "./format.ts";

declare const uPlot: typeof Chart;

export const PLOT_SECONDS = 30;
const LEAST_SECONDS = 5;
const AXIS = {
  stroke: "#929db0",
  font: "10px system-ui, sans-serif",
  ticks: { show: false },
  grid: { stroke: "#232a34", width: 1 },
};

export interface Series {
  readonly label: string;
  readonly color: string;
  readonly values: readonly (number | undefined)[];
  /** An `area` lies on top of the areas before it. A `share` is a line on a scale of its own, in percent. */
  readonly style: "area" | "line" | "share";
}

/** One figure of the last half minute. Its legend gives the newest values, or those under the pointer. */
export class Plot {
  private chart: Chart | undefined = undefined;
  private layout = "";
  private series: readonly Series[] = [];
  private readonly caption: Element;
  private readonly frame: Element;
  private readonly legend: Element;

  constructor(id: string) {
    [this.caption, this.frame, this.legend] = byId(id).children;
    new ResizeObserver(() => this.chart?.setSize(this.size)).observe(this.frame);
  }

  private get size(): { width: number; height: number } {
    return { width: this.frame.clientWidth, height: this.frame.clientHeight };
  }

  /** `times` are seconds before now, so none is above 0. */
  show(caption: string, times: readonly number[], series: readonly Series[]): void {
    const floor = times.map(() => 0);
    const columns = series.map(({ values, style }) =>
      values.map((value, at) => {
        if (style !== "area") return value ?? null;
        floor[at] += value ?? 0;
        return floor[at];
      }),
    );
    // The highest area is drawn first, and each lower one over it.
    const data: Chart.AlignedData = [[...times], ...columns.toReversed()];
    const layout = JSON.stringify(series.map(({ color, style }) => [color, style]));
    this.series = series;
    setText(this.caption, caption);
    if (layout !== this.layout) {
      this.chart?.destroy();
      this.chart = new uPlot(this.options(), data, this.frame as HTMLElement);
      this.layout = layout;
    }
    this.chart?.setData(data);
    this.fillLegend();
  }

  private options(): Chart.Options {
    const fromZero = (least: number): Chart.Scale => ({ range: (_, _min, max) => [0, Math.max(least, 1.1 * max)] });
    const hasShare = this.series.some(({ style }) => style === "share");
    const labels =
      (unit: string): Chart.Axis.Values =>
      (_, splits) =>
        splits.map((value) => `${short(value)}${unit}`);
    return {
      ...this.size,
      padding: [6, hasShare ? 0 : 10, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false } },
      scales: {
        x: { time: false, range: (_, oldest) => [Math.min(oldest, -LEAST_SECONDS), 0] },
        y: fromZero(0.1),
        share: fromZero(10),
      },
      axes: [
        { ...AXIS, size: 18, gap: 2, incrs: [1, 2, 5, 10], values: labels(" s") },
        { ...AXIS, size: 36, gap: 2, space: 26, values: labels("") },
        {
          ...AXIS,
          size: 34,
          gap: 2,
          space: 26,
          values: labels("%"),
          scale: "share",
          side: 1,
          show: hasShare,
          grid: { show: false },
        },
      ],
      series: [
        {},
        ...this.series.toReversed().map(({ color, style }) => ({
          stroke: color,
          fill: style === "area" ? color : undefined,
          width: style === "area" ? 0 : 1.25,
          scale: style === "share" ? "share" : "y",
          points: { show: false },
        })),
      ],
      hooks: { setCursor: [() => this.fillLegend()] },
    };
  }

  private fillLegend(): void {
    const items = this.series.map(({ label, color, values, style }) => {
      const item = document.createElement("li");
      const value = values.at(this.chart?.cursor.idx ?? -1);
      item.textContent = `${label} ${value === undefined ? "–" : short(value)}${style === "share" && value !== undefined ? "%" : ""}`;
      item.style.setProperty("--color", color);
      return item;
    });
    this.legend.replaceChildren(...items);
  }
}
