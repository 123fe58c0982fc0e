import type { Client, ClientEntity, Vec3 } from "wildwire";
import type { Trail } from "./trail.ts";
import { FRAME_SECONDS, Runner } from "./world.ts";

/** Slower than this, positions in steps of 1 cm can rightly stay the same for a frame. */
const MOVING_METRES_PER_SECOND = 1;
/** A mover that is drawn making less than this share of its true motion looks stuck. */
const STUCK_SHARE = 0.1;

const metresBetween = (a: Vec3, b: Vec3): number => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** Holds what one client draws of the other runners against their true motion. */
export class Screen {
  /** These count one for each remote runner in each frame in which it truly moves. */
  moving = 0;
  frozen = 0;
  extrapolated = 0;
  readonly errorsMetres: number[] = [];
  private readonly seen = new Map<number, ClientEntity<typeof Runner>>();
  private readonly lastDrawn = new Map<Trail, Vec3 | undefined>();
  private readonly client: Client;

  constructor(client: Client) {
    this.client = client;
    client.onEnter(Runner, (runner) => this.seen.set(runner.id, runner));
    client.onLeave(Runner, (runner) => this.seen.delete(runner.id));
  }

  look(trail: Trail): void {
    const { client } = this;
    const runner = this.seen.get(trail.runner.id);
    const drawn = runner && client.interpolate(runner, "position");
    const motion = runner && client.motionOf(runner, "position");
    const before = this.lastDrawn.get(trail);
    this.lastDrawn.set(trail, drawn);
    const truth = trail.at(client.shownTime);
    // Over a whole frame, so that a clock that stalls also counts as frozen.
    const trueMetres = metresBetween(truth, trail.at(client.shownTime - FRAME_SECONDS));
    if (trueMetres < MOVING_METRES_PER_SECOND * FRAME_SECONDS) return;
    const isStuck = drawn && before && metresBetween(drawn, before) < STUCK_SHARE * trueMetres;
    this.moving++;
    if (!drawn || isStuck || motion === "frozen") this.frozen++;
    if (motion === "extrapolated") this.extrapolated++;
    if (drawn) this.errorsMetres.push(metresBetween(drawn, truth));
  }
}
