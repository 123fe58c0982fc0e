import { IcosahedronGeometry, InstancedMesh, Matrix4, MeshBasicMaterial, Vector3 } from "three";

export interface BurstStyle {
  readonly material: MeshBasicMaterial;
  readonly grainMetres: number;
  readonly spreadMetres: number;
  readonly fallMetres: number;
}

// Fog would hide the hits that come from beyond the view.
const glow = (color: number): MeshBasicMaterial => new MeshBasicMaterial({ color, fog: false });

export const PUFF: BurstStyle = { material: glow(0xfff3dc), grainMetres: 0.11, spreadMetres: 1.6, fallMetres: -0.5 };
export const SPARKS: BurstStyle = { material: glow(0xffa51f), grainMetres: 0.12, spreadMetres: 3.5, fallMetres: 1.5 };

const GRAIN_COUNT = 24;
const GRAIN = new IcosahedronGeometry(1);
const matrix = new Matrix4();

/** Grains that fly apart from the origin and dwindle, in one draw call. */
export class Burst extends InstancedMesh {
  private readonly style: BurstStyle;
  private readonly headings = Array.from({ length: GRAIN_COUNT }, () =>
    new Vector3().randomDirection().multiplyScalar(0.5 + Math.random() / 2),
  );

  constructor(style: BurstStyle) {
    super(GRAIN, style.material, GRAIN_COUNT);
    this.style = style;
    // Its bounds would be measured once, while it is still a point.
    this.frustumCulled = false;
  }

  /** `age` runs from 0 to 1. */
  animate(age: number): void {
    const { grainMetres, spreadMetres, fallMetres } = this.style;
    const size = grainMetres * (1 - age * age);
    const metres = spreadMetres * Math.sqrt(age);
    for (const [i, { x, y, z }] of this.headings.entries()) {
      matrix.makeScale(size, size, size).setPosition(metres * x, metres * y - fallMetres * age * age, metres * z);
      this.setMatrixAt(i, matrix);
    }
    this.instanceMatrix.needsUpdate = true;
  }
}
