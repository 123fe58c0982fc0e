import type { MapArea } from "../../server/monitor/monitor.ts";
import type { Camera } from "./camera.ts";
import { colorAt, count, STANDING_COLORS } from "./format.ts";
import type { LayerView, MapView, Point, Wish, WorldView } from "./messages.ts";

const GRID_PIXELS = 70;
const MAX_NAMED_PLAYERS = 30;
const LABEL_PIXELS = 14;
const LAYER_COLORS = ["#6f8db3", "#7fb37a", "#c08f6b", "#a98bc4"];

export const layerColorAt = (index: number): string => LAYER_COLORS[index % LAYER_COLORS.length];

/** Draws one frame of the map. */
export class Painter {
  private readonly pen: CanvasRenderingContext2D;
  private readonly camera: Camera;
  /** Where labels have gone, so that none covers another. */
  private readonly labels: { left: number; top: number; width: number }[] = [];

  constructor(pen: CanvasRenderingContext2D, camera: Camera) {
    this.pen = pen;
    this.camera = camera;
  }

  paint(world: WorldView, wish: Wish): void {
    const { pen } = this;
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const gridMetres = this.paintGrid();
    this.paintDensity(world.map, world.player === undefined ? 0.85 : 0.4);
    for (const [index, layer] of world.layers.entries()) this.paintLayer(layer, layerColorAt(index));
    this.paintDots(world);
    this.paintPlayers(world);
    this.paintEntity(world);
    if (world.player?.place) this.paintCircles(world, world.player.place, wish);
    this.paintRuler(gridMetres);
  }

  /** Returns the metres between its lines. */
  private paintGrid(): number {
    const { pen, camera } = this;
    const least = GRID_PIXELS / camera.scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const { minX, minZ, maxX, maxZ } = camera.area;
    const shade = (line: number): string => (line === 0 ? "#2c3542" : "#181d25");
    for (let line = Math.ceil(minX / step); line * step < maxX; line++) {
      pen.fillStyle = shade(line);
      pen.fillRect(Math.round(camera.left(line * step)), 0, 1, camera.height);
    }
    for (let line = Math.ceil(minZ / step); line * step < maxZ; line++) {
      pen.fillStyle = shade(line);
      pen.fillRect(0, Math.round(camera.top(line * step)), camera.width, 1);
    }
    return step;
  }

  private paintRuler(metres: number): void {
    const { pen, camera } = this;
    pen.fillStyle = "#929db0";
    pen.fillRect(12, camera.height - 12, metres * camera.scale, 2);
    pen.fillText(`${count(metres)} m`, 12, camera.height - 22);
  }

  private paintDensity({ density }: MapView, opacity: number): void {
    if (density === undefined) return;
    const { area, side, counts } = density;
    const most = Math.max(...counts);
    const image = new ImageData(side, side);
    for (const [cell, inCell] of counts.entries())
      image.data.set([98, 150, 215, 255 * opacity * Math.sqrt(inCell / most)], 4 * cell);
    const sheet = new OffscreenCanvas(side, side);
    sheet.getContext("2d")?.putImageData(image, 0, 0);
    this.pen.drawImage(sheet, ...this.pixelsOf(area));
  }

  private paintLayer({ shapes }: LayerView, usualColor: string): void {
    const { pen, camera } = this;
    for (const shape of shapes) {
      // An invalid colour leaves the one before it.
      for (const color of [usualColor, shape.color ?? usualColor]) pen.fillStyle = pen.strokeStyle = color;
      pen.beginPath();
      if ("radius" in shape) this.circle(shape, Math.max(1.5, shape.radius * camera.scale));
      else pen.rect(...this.pixelsOf(shape));
      pen.globalAlpha = 0.08;
      pen.fill();
      pen.globalAlpha = shape.color === undefined ? 0.35 : 0.8;
      pen.stroke();
      pen.globalAlpha = 1;
      const [x, z, metres] =
        "radius" in shape ? [shape.x, shape.z, 2 * shape.radius] : [shape.minX, shape.minZ, shape.maxX - shape.minX];
      if (shape.label && metres * camera.scale > 24)
        this.label(shape.label, camera.left(x) + 3, camera.top(z) + 9, shape.color ?? usualColor);
    }
  }

  private paintDots({ map, player }: WorldView): void {
    const { pen, camera } = this;
    const size = map.dots.length > 1500 ? 3 : map.dots.length > 300 ? 4 : 6;
    for (const [, type, x, z, standing] of map.dots) {
      pen.fillStyle = player === undefined ? colorAt(type) : STANDING_COLORS[standing];
      pen.fillRect(camera.left(x) - size / 2, camera.top(z) - size / 2, size, size);
    }
  }

  private paintPlayers({ players, player: chosen }: WorldView): void {
    const { pen, camera } = this;
    const shown = [...(chosen ? [chosen] : []), ...players.filter(({ id }) => id !== chosen?.id)].flatMap(
      ({ id, name, place }) => (place && this.isShown(place) ? { name, place, isChosen: id === chosen?.id } : []),
    );
    pen.lineWidth = 1.5;
    for (const { name, place, isChosen } of shown) {
      const color = isChosen ? "#62b6ff" : "#f2f5fa";
      this.ring(place, shown.length > MAX_NAMED_PLAYERS && !isChosen ? 4 : 7, color);
      if (isChosen || shown.length <= MAX_NAMED_PLAYERS)
        this.label(name, camera.left(place.x) + 11, camera.top(place.z), color);
    }
    pen.lineWidth = 1;
  }

  private paintEntity({ entity, types }: WorldView): void {
    if (entity?.place === undefined) return;
    const [left, top] = [this.camera.left(entity.place.x), this.camera.top(entity.place.z)];
    this.pen.strokeStyle = "#ff7ab8";
    this.pen.strokeRect(left - 9.5, top - 9.5, 19, 19);
    this.label(`${types[entity.type].name} #${entity.id}`, left - 9, top - 19, "#ff7ab8");
  }

  /** Types that share a distance share a circle. Only the cull distances are solid. */
  private paintCircles({ types, entity }: WorldView, centre: Point, { hiddenTypes }: Wish): void {
    const { pen, camera } = this;
    const circles = types.flatMap((type, index) =>
      hiddenTypes.includes(index) || type.count === 0 ? [] : type.circles,
    );
    if (entity?.cullDistance && !types[entity.type].circles.some(({ metres }) => metres === entity.cullDistance))
      circles.push({ metres: entity.cullDistance, label: `#${entity.id}`, isCull: true });
    for (const [metres, same] of Map.groupBy(circles, (circle) => circle.metres)) {
      const radius = metres * camera.scale;
      const names = same.slice(0, 3).map(({ label }) => label);
      pen.setLineDash(same.some(({ isCull }) => isCull) ? [] : [4, 4]);
      this.ring(centre, radius, "#62b6ffaa");
      const text = `${count(metres)} m: ${names.join(", ")}${same.length > 3 ? ` +${same.length - 3}` : ""}`;
      const left = camera.left(centre.x) - pen.measureText(text).width / 2;
      if (radius > 30) this.label(text, left, camera.top(centre.z) - radius - 9, "#9fd0ff");
    }
    pen.setLineDash([]);
  }

  private label(text: string, left: number, top: number, color: string): void {
    const { pen, labels } = this;
    const { width } = pen.measureText(text);
    const covers = (other: (typeof labels)[number]): boolean =>
      Math.abs(other.top - top) < LABEL_PIXELS && left < other.left + other.width && other.left < left + width;
    if (labels.some(covers)) return;
    labels.push({ left, top, width });
    pen.fillStyle = "#0e1116c0";
    pen.fillRect(left - 2, top - LABEL_PIXELS / 2, width + 4, LABEL_PIXELS);
    pen.fillStyle = color;
    pen.fillText(text, left, top);
  }

  private ring(centre: Point, radius: number, color: string): void {
    this.pen.strokeStyle = color;
    this.pen.beginPath();
    this.circle(centre, radius);
    this.pen.stroke();
  }

  private circle({ x, z }: Point, radius: number): void {
    this.pen.arc(this.camera.left(x), this.camera.top(z), radius, 0, 2 * Math.PI);
  }

  private isShown({ x, z }: Point): boolean {
    const { minX, minZ, maxX, maxZ } = this.camera.area;
    return x >= minX && x <= maxX && z >= minZ && z <= maxZ;
  }

  private pixelsOf({ minX, minZ, maxX, maxZ }: MapArea): [left: number, top: number, width: number, height: number] {
    const { camera } = this;
    return [camera.left(minX), camera.top(minZ), (maxX - minX) * camera.scale, (maxZ - minZ) * camera.scale];
  }
}
