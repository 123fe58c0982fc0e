// A client's frames. Each round is one frame at 60 Hz, and every other one takes a tick's packets. These run in Node for
// `scaling`, and in Chromium for `frame`.

import { BoxGeometry, Matrix4, MeshBasicMaterial, Object3D, Scene, Vector3 } from "three";
import {
  type Client,
  type ClientEntity,
  control,
  createServer,
  createTiles,
  defineGame,
  drive,
  entity,
  predict,
  predicted,
  type Random,
  type Step,
  t,
  tileGrid,
  type Vec3,
  watch,
} from "wildwire";
import { mirror, mirrorInstanced } from "wildwire/three";
import type { Case, Cases } from "../scaling/case.ts";
import { Crowd, Walker } from "./crowd.ts";
import { Screen } from "./screen.ts";

type Seen = ClientEntity<typeof Walker>;
/** Starts following a client's walkers, and returns where it has one. */
type Show = (client: Client) => (walker: Seen) => Readonly<Vec3> | undefined;

/** Long enough for the delay, and for whatever was guessed to be blended away. */
const SETTLE_FRAMES = 40;

function demand(isTrue: boolean, what: string): void {
  if (!isTrue) throw new Error(`It is not true that ${what}`);
}

function catchUp(crowd: Crowd, screen: Screen): void {
  while (screen.client.count() !== crowd.walkers.length) screen.play(2);
}

/** Stops the crowd, and throws unless each walker is then shown where the server has it. */
function checkShown(crowd: Crowd, screen: Screen, placeOf: ReturnType<Show>): void {
  crowd.isWalking = false;
  catchUp(crowd, screen);
  screen.play(SETTLE_FRAMES);
  for (const { id, position } of crowd.walkers) {
    const place = placeOf(screen.client.get(id, Walker) as Seen);
    demand(place !== undefined && new Vector3().copy(place).distanceTo(position) < 0.02, "each walker is in its place");
  }
}

function steady(show: Show, isWalking = true): Case {
  return {
    unit: "entity in a frame",
    size: [500, "in view"],
    period: 2,
    start(size, random) {
      const crowd = new Crowd(random).add(size);
      const screen = new Screen(crowd.server);
      const placeOf = show(screen.client);
      crowd.isWalking = isWalking;
      catchUp(crowd, screen);
      return {
        prepare: () => screen.serve(),
        run() {
          screen.frame();
          return size;
        },
        check: () => checkShown(crowd, screen, placeOf),
      };
    },
  };
}

/** A renderer of a game's own, which keeps a place for each walker and calls `draw` for each in every frame. */
function sprites(draw: (client: Client, walker: Seen, place: Vec3 & { yaw: number }) => void): Show {
  return (client) => {
    const places = new Map<Seen, Vec3 & { yaw: number }>();
    client.onEnter(Walker, (walker) => places.set(walker, { x: 0.5, y: 0.5, z: 0.5, yaw: 0.5 }));
    const drawOne = (place: Vec3 & { yaw: number }, walker: Seen): void => draw(client, walker, place);
    client.onFrame(() => places.forEach(drawOne));
    return (walker) => places.get(walker);
  };
}

const objects: Show = (client) => {
  const drawn = mirror(client, Walker, new Scene(), () => new Object3D());
  return (walker) => drawn.objectOf(walker)?.position;
};

const instances: Show = (client) => {
  const drawn = mirrorInstanced(client, Walker, new Scene(), new BoxGeometry(), new MeshBasicMaterial());
  return (walker) => {
    const matrix = new Matrix4();
    drawn.mesh.getMatrixAt(drawn.instanceIdOf(walker) as number, matrix);
    return new Vector3().setFromMatrixPosition(matrix);
  };
};

const callbacks: Show = (client) => {
  const places = new Map<Seen, Readonly<Vec3>>();
  client.onEnter(Walker, (walker) => places.set(walker, { ...walker.position }));
  client.onChange(Walker, "position", (walker, position) => places.set(walker, position));
  client.onChange(Walker, "health", (_walker, health, before) => demand(health !== before, "a change is one"));
  return (walker) => places.get(walker);
};

const scoreboard: Show = (client) => {
  const board = watch(client, () => client.query(Walker).map(({ id, name, health }) => ({ id, name, health })));
  let healths: Map<number, number> | undefined;
  board.subscribe(() => {});
  return (walker) => {
    healths ??= new Map(board.getSnapshot().map(({ id, health }) => [id, health]));
    return healths.get(walker.id) === walker.health ? walker.position : undefined;
  };
};

/** A client that mirrors a crowd at rest. */
function stillCrowd(size: number, random: Random): { crowd: Crowd; screen: Screen; check(): void } {
  const crowd = new Crowd(random).add(size);
  const screen = new Screen(crowd.server);
  const placeOf = objects(screen.client);
  crowd.isWalking = false;
  catchUp(crowd, screen);
  return { crowd, screen, check: () => checkShown(crowd, screen, placeOf) };
}

/** The server paces what enters, so a round is one tick of a join. A new crowd comes once the last is all there. */
const join: Case = {
  unit: "entity that enters and gets its object",
  size: [500, "at once"],
  start(size, random) {
    const { crowd, screen, check } = stillCrowd(size, random);
    return {
      prepare() {
        if (screen.client.count() === size) {
          crowd.clear();
          catchUp(crowd, screen);
          crowd.add(size);
        }
        screen.serveTick();
      },
      run() {
        const before = screen.client.count();
        screen.take();
        return screen.client.count() - before;
      },
      check,
    };
  },
};

const leave: Case = {
  unit: "entity that leaves",
  size: [500, "at once"],
  start(size, random) {
    const { crowd, screen, check } = stillCrowd(size, random);
    return {
      prepare() {
        catchUp(crowd.add(size - crowd.walkers.length), screen);
        crowd.clear();
        screen.serveTick();
      },
      run() {
        screen.frame();
        return size - screen.client.count();
      },
      check,
    };
  },
};

const teleport: Case = {
  unit: "entity that is teleported and drawn",
  size: [500, "at once"],
  start(size, random) {
    const { crowd, screen, check } = stillCrowd(size, random);
    return {
      prepare() {
        for (const walker of crowd.walkers) crowd.server.teleport(walker, crowd.anyPlace());
        screen.serveTick();
      },
      run() {
        screen.frame();
        return size;
      },
      check,
    };
  },
};

const Runner = entity({ position: t.position(), velocity: t.vector(), yaw: t.angle(), stamina: t.float() });
const Run = control(Runner, {
  input: { turn: t.float({ min: -1, max: 1, precision: 0.01 }), sprint: t.bool() },
  predicts: ["position", "velocity", "yaw", "stamina"],
});
const racing = defineGame({ entities: { Runner } }, predicted({ Run }));
const run: Step<typeof Run> = (runner, { turn, sprint }, seconds) => {
  runner.yaw = (runner.yaw + turn * seconds) % (2 * Math.PI);
  runner.stamina = Math.max(0, Math.min(1, runner.stamina + (sprint ? -seconds : seconds)));
  const speed = sprint && runner.stamina > 0 ? 8 : 5;
  runner.velocity = { x: speed * Math.sin(runner.yaw), y: 0, z: speed * Math.cos(runner.yaw) };
  runner.position.x += runner.velocity.x * seconds;
  runner.position.z += runner.velocity.z * seconds;
};

/** The server nudges the runner in every tick, so that every report is a correction. */
const replays: Case = {
  unit: "step, taken or taken again",
  size: [100, "ms of round trip"],
  period: 10,
  start(roundTripMs, random) {
    const server = createServer(racing);
    const runner = server.spawn(Runner);
    const runners = drive(server, Run, run);
    server.onJoin((peer) => {
      peer.viewTarget = runner;
      runners.give(peer, runner);
    });
    let isNudged = true;
    server.onTick(() => {
      if (isNudged) runner.position.y = random.next();
    });
    const screen = new Screen(server, roundTripMs);
    let steps = 0;
    const step: Step<typeof Run> = (...args) => {
      steps++;
      run(...args);
    };
    const prediction = predict(screen.client, Run, { step, input: () => ({ turn: 1, sprint: server.tick % 60 < 20 }) });
    screen.play(300);
    return {
      prepare() {
        screen.serveTick();
        steps = 0;
      },
      run() {
        screen.frame();
        return steps;
      },
      check() {
        demand(prediction.corrections > 50, "it was corrected");
        isNudged = false;
        screen.play(200);
        demand(prediction.state?.position.y === runner.position.y, "it agrees with the server");
      },
    };
  },
};

const tiles: Case = {
  unit: "loaded tile in a frame",
  size: [100, "tiles around a camera that flies at 20 m/s"],
  period: 200,
  start(size) {
    const screen = new Screen(createServer(defineGame({})));
    const radiusMetres = 64 * (Math.sqrt(size / Math.PI) - 1);
    const world = createTiles(screen.client, tileGrid({ reachMetres: 1_000_000 }), { radiusMetres });
    const cameras = [{ x: 0, y: 0, z: 0 }];
    const loaded = new Set<number>();
    world.add({ onLoad: ({ id }) => loaded.add(id), onUnload: ({ id }) => loaded.delete(id) });
    world.keepAround(() => cameras);
    screen.play(200);
    return {
      prepare() {
        cameras[0].x += 1 / 3;
        screen.serve();
      },
      run() {
        screen.frame();
        return loaded.size;
      },
      check() {
        screen.play(10);
        demand(world.isLoaded(cameras[0], radiusMetres) && loaded.size < 1.3 * size, "the tiles follow the camera");
      },
    };
  },
};

export const cases: Cases = {
  frameBare: steady(() => (walker) => walker.position),
  frameReading: steady(
    sprites((_client, { position, yaw }, place) => {
      place.x = position.x;
      place.y = position.y;
      place.z = position.z;
      place.yaw = yaw;
    }),
  ),
  frameInterpolating: steady(
    sprites((client, walker, place) => {
      client.interpolate(walker, "position", place);
      place.yaw = client.interpolate(walker, "yaw");
    }),
  ),
  frameCallbacks: steady(callbacks),
  frameWatch: steady(scoreboard),
  frameObjects: steady(objects),
  frameStillObjects: steady(objects, false),
  frameInstances: steady(instances),
  frameJoin: join,
  frameLeave: leave,
  frameTeleport: teleport,
  frameReplays: replays,
  frameTiles: tiles,
};
