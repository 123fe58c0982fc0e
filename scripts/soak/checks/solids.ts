import type { Vec3 } from "wildwire";
import { Debris } from "wildwire/destruction";
import type { Physics } from "wildwire/physics";
import { Bulwark, Grenade } from "../../../examples/frontier/fort/shared.ts";
import { Crate } from "../../../examples/frontier/yard/shared.ts";
import type { Usage } from "../play/usage.ts";
import { demand } from "./fault.ts";

const RAYS = 48;
const REACH_METRES = 25;
const EYE_METRES = 1.1;
/** A hut's pose is rounded on its way, which moves a grazing hit a long way. So each ray has neighbours all around. */
const NEIGHBOURS = [
  { asideRadians: -0.01, aboveMetres: 0 },
  { asideRadians: 0.01, aboveMetres: 0 },
  { asideRadians: 0, aboveMetres: -0.005 },
  { asideRadians: 0, aboveMetres: 0.005 },
];
const ITSELF = { asideRadians: 0, aboveMetres: 0 };
const SLACK_METRES = 0.05;

/** A client has these a little late. */
const except = (entity: { is(type: object): boolean }): boolean =>
  [Crate, Debris, Grenade, Bulwark].some((type) => entity.is(type));

/** Feels about one spot with rays, to hold a client's colliders to the server's: ground, trunks, huts and walls. */
export class SolidsCheck {
  private readonly truths: number[][] = Array.from({ length: RAYS }, () => []);
  private readonly eye: Vec3;

  constructor({ x, y, z }: Readonly<Vec3>) {
    this.eye = { x, y: y + EYE_METRES, z };
  }

  observe(physics: Physics): void {
    for (const [ray, truths] of this.truths.entries())
      truths.push(...[ITSELF, ...NEIGHBOURS].map((offset) => this.feel(physics, ray, offset)));
  }

  check(physics: Physics, usage: Usage): void {
    for (const [ray, truths] of this.truths.entries()) {
      const metres = this.feel(physics, ray, ITSELF);
      const [least, most] = [Math.min(...truths), Math.max(...truths)];
      demand(
        metres > least - SLACK_METRES && metres < most + SLACK_METRES,
        () =>
          `its ray ${ray} ends after ${metres.toFixed(2)} m, and the server's after ${least.toFixed(2)} to ${most.toFixed(2)} m`,
      );
      usage.note("colliders compared", most < REACH_METRES);
    }
  }

  private feel(physics: Physics, ray: number, { asideRadians, aboveMetres }: typeof ITSELF): number {
    const radians = (2 * Math.PI * (ray + 0.37)) / RAYS + asideRadians;
    const eye = { ...this.eye, y: this.eye.y + aboveMetres };
    const direction = { x: Math.cos(radians), y: -0.02, z: Math.sin(radians) };
    return physics.castRay(eye, direction, REACH_METRES, { except, time: 0 })?.metres ?? REACH_METRES;
  }
}
