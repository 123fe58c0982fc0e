import { type Client, getRow, type Random } from "wildwire";
import type { Bot } from "wildwire/bots";
import { type ClientDestruction, cellTargets, createDestruction } from "wildwire/destruction";
import type { Physics } from "wildwire/physics";
import { Body, type Doing } from "../../../examples/frontier/bots/body.ts";
import { Say } from "../../../examples/frontier/chat/shared.ts";
import { Masonry, WALLS } from "../../../examples/frontier/fort/shared.ts";
import { Items, type Stack } from "../../../examples/frontier/items/shared.ts";
import { type Located, metresBetween } from "../../../examples/frontier/land/space.ts";
import { heightAt } from "../../../examples/frontier/land/terrain.ts";
import { ownPlayer } from "../../../examples/frontier/players/own-player.ts";
import { QuestLog } from "../../../examples/frontier/quests/log.ts";
import { gift, lift } from "./favours.ts";

const PATIENCE_SECONDS = 1.5;

/** A bot with all that a page has, apart from the drawing. */
export class Settler extends Body {
  readonly random: Random;
  readonly destruction: ClientDestruction;
  readonly questLog: QuestLog;
  /** What it has said since it last joined. */
  said: string[] = [];
  rejoinTime = -Infinity;

  constructor(client: Client, bot: Bot, physics?: Physics) {
    super(client, bot, physics);
    this.random = bot.random;
    this.destruction = createDestruction(client, WALLS);
    this.abilities.addTargets(Masonry, cellTargets(this.destruction));
    this.questLog = new QuestLog(client);
    client.onReset(() => {
      this.said = [];
      this.rejoinTime = bot.time;
    });
  }

  get bag(): readonly Stack[] {
    return [...(ownPlayer(this.client)?.bag ?? [])];
  }

  stackOf(name: string): Stack | undefined {
    return this.bag.find(({ item }) => item.name === name);
  }

  say(text: string): void {
    this.said.push(text);
    this.client.send(Say, { text });
  }

  /** On a bad link it gives up and carries on, so the server also gets commands that no longer make sense. */
  *until(isDone: () => unknown): Doing {
    for (const end = this.bot.time + PATIENCE_SECONDS; this.bot.time < end && !isDone(); ) yield;
  }

  *liftTo(place: Located): Doing {
    this.press({});
    this.say(lift(place.position));
    yield* this.until(() => metresBetween(this, place) < 2);
    yield* this.wait(0.3);
  }

  /** Lands `metres` from a place, on any side. */
  *liftNear({ position }: Located, metres: number): Doing {
    const radians = this.random.between(-Math.PI, Math.PI);
    const [x, z] = [position.x + metres * Math.cos(radians), position.z + metres * Math.sin(radians)];
    yield* this.liftTo({ position: { x, y: Math.max(0, heightAt(x, z)) + 0.1, z } });
  }

  *obtain(name: string, amount = 1): Doing {
    const hasEnough = (): boolean => (this.stackOf(name)?.amount ?? 0) >= amount;
    if (!hasEnough()) this.say(gift(getRow(Items, name), amount));
    yield* this.until(hasEnough);
  }

  *wield(name: string, amount = 1): Doing {
    yield* this.obtain(name, amount);
    this.hold(getRow(Items, name));
    yield* this.until(() => ownPlayer(this.client)?.handUid === this.stackOf(name)?.uid);
  }
}
