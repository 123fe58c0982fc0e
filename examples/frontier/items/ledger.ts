import { type Entity, type Hooks, hashText, type List, Random, type Server, type Unsubscribe } from "wildwire";
import type { Refusal } from "../players/actions.ts";
import { BAG_SLOTS, type Player } from "../players/shared.ts";
import type { Item, Stack } from "./shared.ts";

/** A bag, a chest's contents or a shop's stock. */
export interface Container {
  readonly name: string;
  readonly stacks: List<Stack>;
  readonly slots: number;
}

export const NOT_THERE = "That is no longer there";

export function bagOf(player: Entity<typeof Player>): Container {
  return { name: "Your bag", stacks: player.bag, slots: BAG_SLOTS };
}

/** The stack with this id, if it has at least `amount`. */
export function findStack({ stacks }: Container, uid: number | undefined, amount = 1): Stack | undefined {
  return stacks.find((stack) => stack.uid === uid && stack.amount >= amount);
}

/** How many more of an item fit. */
export function roomFor({ stacks, slots }: Container, item: Item): number {
  return stacks.reduce((sum, stack) => sum + roomIn(stack, item), (slots - stacks.length) * item.maxStack);
}

function roomIn(stack: Stack, item: Item): number {
  return stack.item === item ? item.maxStack - stack.amount : 0;
}

function remove({ stacks }: Container, stack: Stack, amount: number): void {
  const index = stacks.findIndex(({ uid }) => uid === stack.uid);
  if (amount === stack.amount) stacks.splice(index, 1);
  else stacks[index] = { ...stack, amount: stack.amount - amount };
}

/** The only code that makes, moves or uses up items. Each step happens whole or not at all. */
export class Ledger {
  private readonly random: Random;
  private readonly supplyHooks: Hooks<[item: Item, change: number]>;

  constructor(server: Server, seed: number) {
    // With the tick, so that a restarted server does not draw the same ids again.
    this.random = new Random(hashText(`${seed} ${server.tick}`));
    this.supplyHooks = server.createHooks("onSupply");
  }

  /** Told of each amount that comes into the world, and as a negative one of each that is used up. */
  onSupply(handler: (item: Item, change: number) => unknown): Unsubscribe {
    return this.supplyHooks.add(handler);
  }

  create(into: Container, item: Item, amount: number): Refusal {
    const refusal = this.add(into, item, amount, undefined);
    if (refusal === undefined) this.supplyHooks.call(item, amount);
    return refusal;
  }

  move(from: Container, to: Container, uid: number, amount: number): Refusal {
    const stack = findStack(from, uid, amount);
    if (stack === undefined) return NOT_THERE;
    // A stack that moves whole keeps its id.
    const refusal = this.add(to, stack.item, amount, amount === stack.amount ? uid : undefined);
    if (refusal === undefined) remove(from, stack, amount);
    return refusal;
  }

  consume(from: Container, uid: number, amount: number): Refusal {
    const stack = findStack(from, uid, amount);
    if (stack === undefined) return NOT_THERE;
    remove(from, stack, amount);
    this.supplyHooks.call(stack.item, -amount);
    return undefined;
  }

  /** Uses up an amount of an item, from as many stacks as that takes. */
  spend(from: Container, item: Item, amount: number): Refusal {
    const stacks = from.stacks.filter((stack) => stack.item === item);
    if (stacks.reduce((sum, stack) => sum + stack.amount, 0) < amount)
      return `That takes ${amount} ${item.label.toLowerCase()}`;
    let rest = amount;
    for (const stack of stacks) {
      const share = Math.min(rest, stack.amount);
      if (share > 0) this.consume(from, stack.uid, share);
      rest -= share;
    }
    return undefined;
  }

  /** Tops up the stacks that are there, and then starts new ones. */
  private add(into: Container, item: Item, amount: number, keptUid: number | undefined): Refusal {
    const { name, stacks } = into;
    if (amount > roomFor(into, item)) return `${name} has no room for that`;
    let rest = amount;
    for (const [index, stack] of stacks.entries()) {
      const share = Math.min(rest, roomIn(stack, item));
      if (share > 0) stacks[index] = { ...stack, amount: stack.amount + share };
      rest -= share;
    }
    for (let uid = keptUid; rest > 0; rest -= item.maxStack, uid = undefined) {
      stacks.push({ item, amount: Math.min(rest, item.maxStack), uid: this.unusedUid(into, uid) });
    }
    return undefined;
  }

  /** Random, so that zones need no counter in common. */
  private unusedUid(container: Container, wanted: number | undefined): number {
    let uid = wanted;
    while (uid === undefined || findStack(container, uid)) uid = 1 + Math.floor(this.random.next() * 2 ** 30);
    return uid;
  }
}
