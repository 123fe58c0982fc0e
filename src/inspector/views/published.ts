import { guarded } from "../../core/hooks.ts";
import type { MapArea, MapShape, Monitor } from "../../server/monitor/monitor.ts";
import type { LayerView, MeasureView, Wish } from "../page/messages.ts";

const MAX_SHAPES = 2000;
/** A layer may give shapes outside the area, but cannot make the inspector look through them for ever. */
const MAX_SHAPES_ASKED = 100_000;
const MAX_TEXT_LENGTH = 64;

export function measureViews(monitor: Monitor): MeasureView[] {
  return [...monitor.measures.values()].map((measure) => {
    const { name, help, kind } = measure;
    if (kind === "gauge") return { name, help, kind, value: monitor.valueOfGauge(measure), parts: [] };
    if (kind === "timing") return { name, help, kind, value: measure.timing.lastSeconds, parts: [] };
    const parts = [...measure.counters].map(([label, { value }]) => [label, value] as const);
    const value = parts.reduce((sum, [, count]) => sum + count, 0);
    return { name, help, kind, value, parts: measure.label === undefined ? [] : parts };
  });
}

/** Layers of one name are shown as one. */
export function layerViews({ layers, report }: Monitor, { area, hiddenLayers }: Wish): LayerView[] {
  const views = new Map<string, { name: string; shapes: MapShape[]; isCut: boolean }>();
  for (const { name, shapes } of layers) {
    const view = views.get(name) ?? { name, shapes: [], isCut: false };
    views.set(name, view);
    if (area === undefined || hiddenLayers.includes(name)) continue;
    guarded(report, `the layer ${name}`, () => {
      view.isCut ||= !gather(shapes(area), area, view.shapes);
    });
  }
  return [...views.values()];
}

/** Returns whether it took all that are in the area. */
function gather(shapes: Iterable<MapShape>, area: MapArea, into: MapShape[]): boolean {
  let asked = 0;
  for (const shape of shapes) {
    if (++asked > MAX_SHAPES_ASKED) return false;
    const box = "radius" in shape ? boxAround(shape.x, shape.z, shape.radius) : shape;
    const { minX, minZ, maxX, maxZ } = box;
    if (!(maxX >= area.minX && minX <= area.maxX && maxZ >= area.minZ && minZ <= area.maxZ)) continue;
    if (into.length === MAX_SHAPES) return false;
    // Copied, since a game's object may hold much else.
    const outline = "radius" in shape ? { x: shape.x, z: shape.z, radius: shape.radius } : { minX, minZ, maxX, maxZ };
    into.push({
      ...outline,
      color: shape.color?.slice(0, MAX_TEXT_LENGTH),
      label: shape.label?.slice(0, MAX_TEXT_LENGTH),
    });
  }
  return true;
}

function boxAround(x: number, z: number, radius: number): MapArea {
  return { minX: x - radius, minZ: z - radius, maxX: x + radius, maxZ: z + radius };
}
