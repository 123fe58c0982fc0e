import type { Histogram } from "prom-client";
import { guarded } from "../core/hooks.ts";
import type { Measure } from "../server/monitor/measures.ts";
import type { Server } from "../server/server.ts";
import type { Catalogue } from "./catalogue.ts";

const TIMING_BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30];

/** Exports what the game and its kits publish through `server.monitor`, whenever they do. */
export function exportMeasures(catalogue: Catalogue): void {
  const exported = new Set<string>();
  const histograms = new Map<string, Histogram>();

  function exportOnce(measure: Measure): void {
    const { kind, name, help } = measure;
    if (exported.has(`${kind} ${name}`)) return;
    exported.add(`${kind} ${name}`);
    const ownOf = ({ monitor }: Server): Measure | undefined => monitor.measures.get(name);
    if (kind === "timing") {
      histograms.set(name, catalogue.histogram({ name: `game_${name}_seconds`, help }, TIMING_BUCKETS));
    } else if (kind === "counter") {
      catalogue.counter({ name: `game_${name}_total`, help, label: measure.label }, (server) => {
        const own = ownOf(server);
        return own?.kind === kind ? [...own.counters].map(([label, { value }]) => [label, value]) : [];
      });
    } else {
      catalogue.gauge({ name: `game_${name}`, help }, (server) => {
        const own = ownOf(server);
        return own?.kind === kind && !server.closed ? server.monitor.valueOfGauge(own) : 0;
      });
    }
  }

  catalogue.watch(({ monitor }) => {
    for (const measure of monitor.measures.values()) guarded(monitor.report, "a new measure", exportOnce, measure);
    return [
      monitor.measureHooks.add(exportOnce),
      monitor.timingHooks.add(({ name }, seconds) => histograms.get(name)?.observe(seconds)),
    ];
  });
}
