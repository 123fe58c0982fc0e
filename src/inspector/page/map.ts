import { Camera } from "./camera.ts";
import type { Choices } from "./choices.ts";
import { byId, setText } from "./elements.ts";
import { countOf } from "./format.ts";
import type { Dot, Point, WorldView } from "./messages.ts";
import { Painter } from "./painter.ts";

const PICK_PIXELS = 10;
const DRAG_PIXELS = 4;

/** The map: drag to move, scroll to zoom, click to choose. */
export class WorldMap {
  private readonly canvas = byId<HTMLCanvasElement>("map");
  private readonly camera = new Camera();
  private world: WorldView | undefined = undefined;
  private isFitted = false;
  private isFollowing = false;
  private isPaintDue = false;
  private draggedPixels = 0;
  private readonly choices: Choices;

  constructor(choices: Choices) {
    const { canvas } = this;
    this.choices = choices;
    new ResizeObserver(() => this.moved()).observe(canvas);
    canvas.onpointerdown = ({ pointerId }) => {
      this.draggedPixels = 0;
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = (event) => (event.buttons === 1 ? this.drag(event) : this.hover(event));
    canvas.onclick = (event) => this.draggedPixels < DRAG_PIXELS && this.pick(event);
    canvas.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    byId("fit").onclick = () => this.fit();
    byId("follow").onclick = () => {
      this.isFollowing = !this.isFollowing;
      this.follow();
    };
  }

  show(world: WorldView): void {
    const before = this.world;
    this.world = world;
    this.measure();
    if (world.id !== before?.id) this.isFitted = false;
    if (!this.isFitted) this.fit();
    if (world.player?.place && world.player.id !== before?.player?.id) this.frame(world, world.player.place);
    else if (world.entity?.place && world.entity.id !== before?.entity?.id) this.reveal(world.entity.place);
    this.follow();
    setText(byId("map-note"), noteOn(world));
    this.repaint();
  }

  private fit(): void {
    const bounds = this.world?.map.bounds;
    if (bounds !== undefined) this.camera.fit(bounds);
    this.isFitted = bounds !== undefined;
    this.isFollowing = false;
    this.moved();
  }

  /** Shows a newly chosen player with their cull circles. */
  private frame({ types }: WorldView, { x, z }: Point): void {
    const circles = types.flatMap((type) => (type.count > 0 ? type.circles : []));
    const reach = Math.max(0, ...circles.map(({ metres }) => metres));
    if (reach > 0) this.camera.fit({ minX: x - reach, minZ: z - reach, maxX: x + reach, maxZ: z + reach });
    this.isFollowing = true;
  }

  private reveal(place: Point): void {
    const { camera } = this;
    const [left, top] = [camera.left(place.x), camera.top(place.z)];
    if (left >= 0 && left <= camera.width && top >= 0 && top <= camera.height) return;
    camera.centre = place;
    this.isFollowing = false;
    this.moved();
  }

  private follow(): void {
    const place = this.world?.player?.place ?? this.world?.entity?.place;
    const button = byId<HTMLButtonElement>("follow");
    this.isFollowing &&= place !== undefined;
    button.disabled = place === undefined;
    button.ariaPressed = String(this.isFollowing);
    if (place === undefined || !this.isFollowing) return;
    this.camera.centre = place;
    this.moved();
  }

  private drag({ movementX, movementY }: PointerEvent): void {
    this.draggedPixels += Math.abs(movementX) + Math.abs(movementY);
    if (this.draggedPixels < DRAG_PIXELS) return;
    this.isFollowing = false;
    this.camera.pan(movementX, movementY);
    this.moved();
  }

  private zoom(event: WheelEvent): void {
    const { camera } = this;
    event.preventDefault();
    const [left, top] = this.isFollowing ? [camera.width / 2, camera.height / 2] : [event.offsetX, event.offsetY];
    camera.zoom(Math.exp(-event.deltaY / 400), left, top);
    this.moved();
  }

  private hover(event: MouseEvent): void {
    const dot = this.dotAt(event);
    const { x, z } = this.camera.pointAt(event.offsetX, event.offsetY);
    this.canvas.title = dot ? `${this.world?.types[dot[1]].name} #${dot[0]}` : `${Math.round(x)}, ${Math.round(z)}`;
    this.canvas.style.cursor = dot ? "pointer" : "";
  }

  /** With no player chosen yet, a click on one's ring chooses them. */
  private pick(event: MouseEvent): void {
    const isHit = (place: Point | undefined): boolean =>
      place !== undefined && this.pixelsTo(place, event) < PICK_PIXELS;
    const player = this.world?.player ? undefined : this.world?.players.find(({ place }) => isHit(place));
    if (player !== undefined) this.choices.choosePlayer(player.id);
    this.choices.change({ entity: this.dotAt(event)?.[0] });
  }

  private dotAt(event: MouseEvent): Dot | undefined {
    let nearest: Dot | undefined;
    let least = PICK_PIXELS;
    for (const dot of this.world?.map.dots ?? []) {
      const pixels = this.pixelsTo({ x: dot[2], z: dot[3] }, event);
      if (pixels < least) [nearest, least] = [dot, pixels];
    }
    return nearest;
  }

  private pixelsTo({ x, z }: Point, { offsetX, offsetY }: MouseEvent): number {
    return Math.hypot(this.camera.left(x) - offsetX, this.camera.top(z) - offsetY);
  }

  private measure(): void {
    this.camera.width = this.canvas.clientWidth || 1;
    this.camera.height = this.canvas.clientHeight || 1;
  }

  private moved(): void {
    this.measure();
    this.choices.change({ area: this.camera.area });
    this.repaint();
  }

  private repaint(): void {
    if (this.isPaintDue) return;
    this.isPaintDue = true;
    requestAnimationFrame(() => {
      const { canvas, camera, world } = this;
      const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
      this.isPaintDue = false;
      canvas.width = camera.width * devicePixelRatio;
      canvas.height = camera.height * devicePixelRatio;
      pen.scale(devicePixelRatio, devicePixelRatio);
      if (world !== undefined) new Painter(pen, camera).paint(world, this.choices.wish);
    });
  }
}

function noteOn({ map, layers }: WorldView): string {
  if (map.bounds === undefined) return "No entity that is shown has a position. Open a type to list its entities.";
  const cut = layers.filter(({ isCut }) => isCut).map(({ name }) => ` · ${name} in part`);
  const hint = map.density ? ", drawn by density. Zoom in for each one" : "";
  return `${countOf(map.countInArea, "entity", "entities")} in view${hint}${cut.join("")}`;
}
