import assert from "node:assert/strict";
import type { Entity, EntityDefinition, Random, Server, Vec3 } from "wildwire";
import type { Trial } from "./case.ts";
import { Stage } from "./stage.ts";

/** A client then sees about 35 at the default cull distance. */
const SQUARE_METRES_EACH = 2000;
const ENTITIES_PER_CLIENT = 50;
const STEP_METRES = 5 / 30;

export type Placed = Entity & { readonly position: Vec3 };

/** A world that grows at the same density: `size` entities, and a client for every 50, who views from one of them. */
export class Meadow<Thing extends Placed = Placed> {
  readonly stage: Stage;
  readonly things: Thing[] = [];
  private readonly headings: Float64Array;
  private readonly halfMetres: number;
  private readonly random: Random;

  constructor(
    server: Server,
    size: number,
    random: Random,
    spawn: (position: Vec3, index: number) => Thing,
    halfMetres = Math.sqrt(size * SQUARE_METRES_EACH) / 2,
  ) {
    this.random = random;
    this.halfMetres = halfMetres;
    this.headings = Float64Array.from({ length: size }, () => random.between(0, 2 * Math.PI));
    for (let i = 0; i < size; i++) this.things.push(spawn(this.anywhere(), i));
    server.onJoin((peer) => {
      peer.viewTarget = this.things[Number(peer.name) % size];
    });
    this.stage = new Stage(server, size / ENTITIES_PER_CLIENT);
  }

  anywhere(): Vec3 {
    const { random, halfMetres } = this;
    return { x: random.between(-halfMetres, halfMetres), y: 0, z: random.between(-halfMetres, halfMetres) };
  }

  /** The first `count` take a step, and turn back at the edge. Returns `count`. */
  walk(count = this.things.length): number {
    const { things, headings, halfMetres, random } = this;
    for (let i = 0; i < count; i++) {
      const { position } = things[i];
      const isOutside = Math.max(Math.abs(position.x), Math.abs(position.z)) > halfMetres;
      headings[i] = isOutside ? Math.atan2(-position.z, -position.x) : headings[i] + random.between(-0.05, 0.05);
      position.x += STEP_METRES * Math.cos(headings[i]);
      position.z += STEP_METRES * Math.sin(headings[i]);
    }
    return count;
  }

  /** Each round is `act` and a tick. At the end the client must have what `isShown` allows near it, in the right places. */
  trial(act: () => number, isShown: (thing: Thing) => boolean = () => true, checkMore?: () => void): Trial {
    const { stage } = this;
    stage.settle();
    return {
      prepare: () => stage.deliver(),
      run() {
        const units = act();
        stage.tick();
        return units;
      },
      check: () => {
        stage.settle();
        this.compare(isShown);
        checkMore?.();
      },
    };
  }

  /** The client's own view of an entity. */
  seen(thing: Entity): Record<string, unknown> | undefined {
    return this.stage.client.get<EntityDefinition>(thing.id)?.toJSON();
  }

  private compare(isShown: (thing: Thing) => boolean): void {
    const { peer } = this.stage;
    const eye = (peer.viewTarget as Placed).position;
    let found = 0;
    for (const thing of this.things) {
      const { x, z } = thing.position;
      const seen = this.seen(thing)?.position as Vec3 | undefined;
      const metres = Math.hypot(x - eye.x, z - eye.z);
      if (thing === peer.viewTarget) continue;
      if (!isShown(thing) || metres > 170) assert.equal(seen, undefined);
      else if (metres < 145) assert.ok(seen && Math.hypot(seen.x - x, seen.z - z) < 0.02 && ++found);
    }
    assert.ok(found > 0, "The client sees nothing");
  }
}
