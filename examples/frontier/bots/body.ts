import { type Client, createTiles, type GivenInput, type Prediction, predict, type Vec3 } from "wildwire";
import { type Ability, type ClientAbilities, predictAbilities } from "wildwire/abilities";
import type { Bot } from "wildwire/bots";
import { createFoliageClient, type FoliageClient } from "wildwire/foliage";
import type { Physics } from "wildwire/physics";
import { type Combat, combat } from "../combat/rules.ts";
import { Forest, type PlantKind } from "../forest/shared.ts";
import { predictHits } from "../forest/weapons.ts";
import type { Item } from "../items/shared.ts";
import { grid, type Located, metresBetween } from "../land/space.ts";
import { walking } from "../players/movement.ts";
import { ownPlayer } from "../players/own-player.ts";
import { Hold, Walk } from "../players/shared.ts";

/** Something that takes a while. It is resumed ten times a second, so it runs in a simulation as it does live. */
export type Doing<Result = void> = Generator<void, Result>;

const THINK_SECONDS = 0.1;
export const SIGHT_METRES = 40;
const SLOW_DOWN_METRES = 6;
/** A walk is given up once it has been this much slower than walking. */
const SLOWEST_METRES_PER_SECOND = 1.5;
const SIDESTEP_SECONDS = 0.6;
const BLOCKED_METRES_PER_SECOND = 1;
const AT_REST = { forward: 0, right: 0, sprint: false, jump: false };

/** A bot's character, which it works with the same keys and commands as a person. */
export class Body implements Located {
  readonly client: Client;
  readonly bot: Bot;
  readonly abilities: ClientAbilities<Combat>;
  readonly prediction: Prediction<typeof Walk>;
  readonly forest: FoliageClient<PlantKind>;
  private keys: GivenInput<typeof Walk> = { ...AT_REST, yaw: 0 };
  private aim: Vec3 = { x: 0, y: 0, z: 0 };

  /** With `physics` it predicts its steps and has the whole forest in view, as a page does. */
  constructor(client: Client, bot: Bot, physics?: Physics) {
    this.client = client;
    this.bot = bot;
    this.abilities = predictAbilities(client, combat, { aim: () => ({ point: this.aim }) });
    // Nobody watches its screen, so it can do without a step: it goes by where the server says it is.
    const step = physics ? walking(physics, this.abilities) : () => undefined;
    this.prediction = predict(client, Walk, { step, input: () => this.keys });
    const sight = physics ? { physics } : { tiles: createTiles(client, grid, { radiusMetres: SIGHT_METRES }) };
    this.forest = createFoliageClient(client, Forest, sight);
    predictHits(this.abilities, this.forest);
  }

  get position(): Readonly<Vec3> {
    return ownPlayer(this.client)?.position ?? this.aim;
  }

  get isAlive(): boolean {
    return this.abilities.own?.isDead === false;
  }

  /** Starts on something. It only goes on while the bot has a character. */
  begin(doing: Doing): void {
    this.bot.every(THINK_SECONDS, () => ownPlayer(this.client) && doing.next());
  }

  /** Repeats something, as in `for (const _ of body.during(3)) yield`, until the time is up or the character dies. */
  *during(seconds: number): Generator<number> {
    const start = this.bot.time;
    while (this.bot.time < start + seconds && this.isAlive) yield this.bot.time - start;
  }

  *wait(seconds: number): Doing {
    for (const end = this.bot.time + seconds; this.bot.time < end; ) yield;
  }

  /** Returns whether it got within `metres`. It finds no paths: when blocked, it jumps and steps aside. */
  *walkTo(place: Located, metres: number, sprint = false): Doing<boolean> {
    const metresLeft = (): number => Math.hypot(place.position.x - this.position.x, place.position.z - this.position.z);
    let check = { seconds: 0, position: { ...this.position } };
    let right = 0;
    for (const seconds of this.during(3 + metresLeft() / SLOWEST_METRES_PER_SECOND)) {
      if (metresLeft() <= metres) break;
      if (seconds >= check.seconds + SIDESTEP_SECONDS) {
        const isBlocked = metresBetween(this, check) < BLOCKED_METRES_PER_SECOND * SIDESTEP_SECONDS;
        right = isBlocked ? this.bot.random.pick([-1, 1]) : 0;
        check = { seconds, position: { ...this.position } };
      }
      this.face(place.position);
      const isFar = metresLeft() > metres + SLOW_DOWN_METRES;
      this.press({ forward: Number(right === 0), right, jump: right !== 0, sprint: sprint && isFar });
      yield;
    }
    this.press({});
    return metresLeft() <= metres;
  }

  /** Holds these keys, and lets go of the others. */
  press(keys: Partial<typeof AT_REST>): void {
    this.keys = { ...AT_REST, ...keys, yaw: this.keys.yaw };
  }

  /** Turns to a point, and aims at it. */
  face(point: Readonly<Vec3>): void {
    this.aim = { x: point.x, y: point.y, z: point.z };
    this.keys = { ...this.keys, yaw: Math.atan2(this.position.x - point.x, this.position.z - point.z) };
  }

  attack(point: Readonly<Vec3>, ability: Ability): void {
    this.face(point);
    this.abilities.own?.activate(ability);
  }

  hold(item: Item): void {
    this.client.send(Hold, { uid: ownPlayer(this.client)?.bag?.find((stack) => stack.item === item)?.uid });
  }
}
