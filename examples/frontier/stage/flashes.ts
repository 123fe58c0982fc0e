import type { Camera, Object3D, Scene, Vector3Like } from "three";
import type { Client } from "wildwire";
import { Burst, type BurstStyle } from "./burst.ts";

/** Something that is drawn for a while. `age` runs from 0 to 1. */
export interface Flash {
  /** What is in the scene for that long, unless it only moves something else. */
  readonly object?: Object3D;
  readonly seconds: number;
  animate(age: number): void;
  release?(): void;
}

/** A hidden tab gets cues but no frames to clear them. */
const MAX_FLASHES = 96;
/** Beyond this a burst stops shrinking with distance, or a far one would be smaller than a pixel. */
const TRUE_SIZE_METRES = 60;

/** The short effects that are on show. */
export class Flashes {
  private readonly bornAtMs = new Map<Flash, number>();
  private readonly scene: Scene;
  private readonly camera: Camera;

  constructor(client: Client, scene: Scene, camera: Camera) {
    this.scene = scene;
    this.camera = camera;
    client.onFrame(() => {
      for (const [flash, atMs] of this.bornAtMs) {
        const age = (performance.now() - atMs) / (1000 * flash.seconds);
        if (age < 1) flash.animate(age);
        else this.end(flash);
      }
    });
  }

  /** Returns what takes them away early, as when their hit is refused. */
  readonly show = (...flashes: Flash[]): (() => void) => {
    for (const flash of flashes) {
      if (this.bornAtMs.size >= MAX_FLASHES) this.end([...this.bornAtMs.keys()][0]);
      this.bornAtMs.set(flash, performance.now());
      flash.animate(0);
      if (flash.object !== undefined) this.scene.add(flash.object);
    }
    return () => {
      for (const flash of flashes) this.end(flash);
    };
  };

  readonly burst = (style: BurstStyle, point: Vector3Like, seconds = 0.9): Flash => {
    const object = new Burst(style);
    object.position.copy(point);
    object.scale.setScalar(Math.max(1, this.camera.position.distanceTo(point) / TRUE_SIZE_METRES));
    return { object, seconds, animate: (age) => object.animate(age), release: () => object.dispose() };
  };

  private end(flash: Flash): void {
    if (!this.bornAtMs.delete(flash)) return;
    flash.object?.removeFromParent();
    flash.release?.();
  }
}
