import { InstancedMesh, Mesh, MeshBasicMaterial, type Object3D, type Scene, Vector3 } from "three";
import type { Vec3 } from "wildwire";
import { Burst, type BurstStyle } from "../stage/burst.ts";
import { PAINT } from "../stage/shapes.ts";
import { NOTCH } from "./models.ts";
import type { Plant } from "./shared.ts";

const bits = (color: number): BurstStyle => ({
  material: new MeshBasicMaterial({ color }),
  grainMetres: 0.06,
  spreadMetres: 1.3,
  fallMetres: 1.2,
});
const CHIPS = bits(0xe9c98f);
const GRIT = bits(0xd8d5cc);
const LEAVES = bits(0x4f9e45);
const MAX_NOTCHES = 8;
/** A hidden tab gets hits but no frames to end their effects. */
const MAX_RUNNING = 48;
const FALL_RADIANS = 1.5;

interface Running {
  readonly startMs: number;
  readonly ms: number;
  /** `age` runs from 0 to 1. */
  draw(age: number): void;
  end(): void;
}

/** What a hit and a fall look like. None of it is replicated. */
export class Effects {
  private readonly running = new Set<Running>();
  private readonly scene: Scene;

  constructor(scene: Scene) {
    this.scene = scene;
  }

  /** `object` is the stand-in or entity. The notch is its child, and so stays through the handover. */
  hit({ kind }: Plant, point: Readonly<Vec3>, object: Object3D | undefined): void {
    const burst = new Burst(kind.tag === "Tree" ? CHIPS : kind.tag === "Rock" ? GRIT : LEAVES);
    burst.position.copy(point);
    this.scene.add(burst);
    this.start(
      600,
      (age) => burst.animate(age),
      () => burst.removeFromParent().dispose(),
    );
    if (object === undefined) return;
    const [body] = object.children;
    const shake = (age: number): void => void body.rotation.set(0.025 * (1 - age) * Math.sin(22 * age), 0, 0);
    this.start(450, shake, () => shake(1));
    if (kind.gatherable || body.children.length >= MAX_NOTCHES) return;
    const notch = new Mesh(NOTCH, PAINT);
    // The trunk that is drawn is a little thinner than its collider.
    body.add(notch).worldToLocal(notch.position.copy(point)).multiply({ x: 0.72, y: 1, z: 0.72 });
  }

  /** Takes over the object of something felled: a tree topples away from `from`, and all else dwindles. */
  fall({ kind }: Plant, object: Object3D, from: Vector3): void {
    const axis = new Vector3(object.position.z - from.z, 0, from.x - object.position.x).normalize();
    const { quaternion, scale } = object.clone(false);
    const isTree = kind.tag === "Tree";
    const draw = (age: number): void => {
      if (isTree)
        object.quaternion.setFromAxisAngle(axis, FALL_RADIANS * Math.min(1, 1.4 * age) ** 2).multiply(quaternion);
      object.scale.copy(scale).multiplyScalar(Math.min(1, (1 - age) * (isTree ? 6 : 1)));
    };
    this.scene.add(object);
    this.start(isTree ? 1900 : 250, draw, () => {
      object.removeFromParent().traverse((part) => part instanceof InstancedMesh && part.dispose());
    });
  }

  draw(): void {
    for (const effect of this.running) {
      const age = (performance.now() - effect.startMs) / effect.ms;
      if (age < 1) effect.draw(age);
      else this.stop(effect);
    }
  }

  private start(ms: number, draw: Running["draw"], end: Running["end"]): void {
    const [oldest] = this.running;
    if (this.running.size >= MAX_RUNNING) this.stop(oldest);
    this.running.add({ startMs: performance.now(), ms, draw, end });
    draw(0);
  }

  private stop(effect: Running): void {
    this.running.delete(effect);
    effect.end();
  }
}
