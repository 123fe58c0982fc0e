import { make } from "../stage/elements.ts";
import "./style.css";
import { type BufferGeometry, Color, Group, Mesh, type Object3D, SRGBColorSpace } from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import type { Actor } from "wildwire/abilities";
import { act } from "../combat/poses.ts";
import { box, cone, join, PAINT, pair } from "../stage/shapes.ts";
import { Stride } from "../stage/stride.ts";

const SKIN = 0xe8b58c;
const LEATHER = 0x6b4529;
const CYCLE_METRES = 3.2;
const SWING_RADIANS = 0.8;
const GRIP_RADIANS = 1.1;
const ARM_METRES = 0.58;
const SPEECH_MS = 6000;

function trunkShape(shirt: Color): BufferGeometry {
  return join(
    box(shirt, [0.5, 0.62, 0.28], [0, 1.14, 0]),
    box(LEATHER, [0.52, 0.09, 0.3], [0, 0.85, 0]),
    box(SKIN, [0.3, 0.32, 0.3], [0, 1.62, 0]),
    pair((side) => box(0x222222, [0.05, 0.05, 0.02], [side * 0.07, 1.64, -0.15])),
    box(0x4a2f1b, [0.32, 0.22, 0.12], [0, 1.67, 0.11]),
    cone(0xd9b86a, [0.78, 0.24, 0.78], [0, 1.87, 0]),
    box(LEATHER, [0.36, 0.38, 0.2], [0, 1.15, 0.23]),
    box(0xcfc6a8, [0.46, 0.14, 0.16], [0, 1.4, 0.24]),
  );
}

/** It hangs from its joint, which is its origin, and ends in a hand or a boot. */
function limb(color: Color | number, endColor: number, width: number, length: number, x: number, y: number): Mesh {
  const shape = join(
    box(color, [width, length - 0.16, width], [0, 0.08 - length / 2, 0]),
    box(endColor, [width, 0.16, 1.3 * width], [0, 0.08 - length, -0.15 * width]),
  );
  return new Mesh(shape, PAINT).translateX(x).translateY(y);
}

/** A traveller who stands on the origin and faces -Z. */
export class Character extends Group {
  readonly nameTag = new CSS2DObject(make("div", "name-tag"));
  private readonly speech = new CSS2DObject(make("div", "speech"));
  private readonly stride = new Stride(CYCLE_METRES);
  private readonly trunk: Mesh;
  /** Left arm, right arm, right leg, left leg. */
  private readonly limbs: readonly Mesh[];
  private isActing = false;
  private spokeAtMs = -Infinity;

  constructor(name: string, hue: number) {
    super();
    const shirt = new Color().setHSL(hue / 360, 0.65, 0.52, SRGBColorSpace);
    this.name = name;
    this.trunk = new Mesh(trunkShape(shirt), PAINT);
    this.limbs = [
      limb(shirt, SKIN, 0.15, 0.64, -0.33, 1.43),
      limb(shirt, SKIN, 0.15, 0.64, 0.33, 1.43),
      limb(0x39465c, LEATHER, 0.2, 0.85, 0.13, 0.85),
      limb(0x39465c, LEATHER, 0.2, 0.85, -0.13, 0.85),
    ];
    // A player chose the name, so it must never be read as HTML.
    this.nameTag.element.textContent = name;
    for (const label of [this.nameTag, this.speech]) label.translateY(2.1).center.set(0.5, 1);
    this.add(this.trunk, ...this.limbs, this.nameTag, this.speech);
  }

  animate(actor: Pick<Actor, "playing" | "isDead">): void {
    this.speech.visible = performance.now() - this.spokeAtMs < SPEECH_MS;
    this.stride.swingLimbs(this.limbs, this.position, SWING_RADIANS);
    this.isActing = actor.playing !== undefined;
    act(actor, this, this.limbs);
  }

  say(text: string): void {
    this.speech.element.textContent = text;
    this.spokeAtMs = performance.now();
  }

  /** Puts a tool in the right hand, which it turns with. It lasts until the next `animate`. */
  grip(tool: Object3D): void {
    const arm = this.limbs[1];
    if (!this.isActing) arm.rotation.x = GRIP_RADIANS;
    arm.updateWorldMatrix(true, false);
    arm.localToWorld(tool.position.set(0, -ARM_METRES, 0));
    arm.getWorldQuaternion(tool.quaternion);
    tool.rotateX(-Math.PI / 2);
  }

  /** Frees its geometry and takes its labels off the page. */
  release(): void {
    for (const { geometry } of [this.trunk, ...this.limbs]) geometry.dispose();
    this.remove(this.nameTag, this.speech);
  }
}
