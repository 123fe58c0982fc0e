import { MathUtils, type Object3D } from "three";
import type { Actor, Playing, Timeline } from "wildwire/abilities";
import { Backhand, Cast, Draw, Heave, Lunge, Slash, Smash } from "./shared.ts";

/** How far a body is from standing still, in radians and metres. */
export interface Pose {
  /** Of the arms, forwards and up. */
  readonly left: number;
  readonly right: number;
  /** Of the whole body: to its left, and backwards. */
  readonly twist: number;
  readonly lean: number;
  readonly forwardMetres: number;
}

const STILL: Pose = { left: 0, right: 0, twist: 0, lean: 0, forwardMetres: 0 };
/** The share of the time before the hit that is spent winding up. */
const WIND_UP = 0.7;

/** For each timeline: the pose that it winds up to, and the one at its hit. */
const KEYS = new Map<Timeline, readonly [Partial<Pose>, Partial<Pose>]>([
  [
    Slash,
    [
      { right: 1.9, twist: -1.1 },
      { right: 1.1, twist: 0.9, lean: -0.15 },
    ],
  ],
  [
    Backhand,
    [
      { right: 1.6, twist: 1.3 },
      { right: 1.2, twist: -0.9, lean: -0.15 },
    ],
  ],
  [
    Smash,
    [
      { right: 3, left: 3, lean: 0.3 },
      { right: 0.8, left: 0.8, lean: -0.45, forwardMetres: 0.3 },
    ],
  ],
  [
    Draw,
    [
      { right: 1.55, left: 1.5, twist: 0.5 },
      { right: 1.55, left: 0.7, twist: 0.6 },
    ],
  ],
  [
    Cast,
    [
      { right: 2.9, left: 2.9, lean: 0.2 },
      { right: 1.4, left: 1.4, lean: -0.2 },
    ],
  ],
  [
    Lunge,
    [
      { lean: -0.2, forwardMetres: -0.4 },
      { lean: 0.35, forwardMetres: 0.8 },
    ],
  ],
  [
    Heave,
    [
      { right: 2.9, left: 2.9, lean: 0.2 },
      { right: 0.7, left: 0.7, lean: -0.35 },
    ],
  ],
]);

function poseOf({ timeline, seconds }: Playing): Pose {
  const [wound, struck] = (KEYS.get(timeline) ?? []).map((key) => ({ ...STILL, ...key }));
  const { hit } = timeline.marks;
  if (wound === undefined) return STILL;
  if (seconds < WIND_UP * hit) return blend(STILL, wound, MathUtils.smoothstep(seconds, 0, WIND_UP * hit));
  if (seconds < hit) return blend(wound, struck, MathUtils.smoothstep(seconds, WIND_UP * hit, hit));
  return blend(struck, STILL, MathUtils.smoothstep(seconds, (2 * hit + timeline.seconds) / 3, timeline.seconds));
}

function blend(from: Pose, to: Pose, share: number): Pose {
  const mix = (part: keyof Pose): number => MathUtils.lerp(from[part], to[part], share);
  return {
    left: mix("left"),
    right: mix("right"),
    twist: mix("twist"),
    lean: mix("lean"),
    forwardMetres: mix("forwardMetres"),
  };
}

/** Poses a body that has just been put where its entity is. The dead lie on their side. */
export function act(
  actor: Pick<Actor, "playing" | "isDead">,
  body: Object3D,
  [left, right]: readonly Object3D[] = [],
): void {
  const { playing } = actor;
  if (actor.isDead) body.translateY(0.25).rotateZ(Math.PI / 2);
  if (playing === undefined) return;
  const pose = poseOf(playing);
  body.translateZ(-pose.forwardMetres).rotateY(pose.twist).rotateX(pose.lean);
  if (left === undefined) return;
  left.rotation.x = pose.left;
  right.rotation.x = pose.right;
}
