import type { Random } from "../core/random.ts";
import { connectionLost } from "../link/goodbye.ts";
import type { Endpoint } from "../link/transport.ts";
import type { Clock } from "../runtime/clock.ts";
import { Channel, type Conditions } from "./channel.ts";

/** A simulated link in both directions. An end that has closed hears nothing more. */
export class Wire {
  /** From the client. */
  readonly up: Channel;
  readonly down: Channel;

  constructor(clock: Clock, random: Random, ordered: boolean, conditions: Required<Conditions>) {
    this.up = new Channel(clock, random, ordered, conditions);
    this.down = new Channel(clock, random, ordered, conditions);
    this.up.opposite = this.down;
    this.down.opposite = this.up;
  }

  get isBacklogged(): boolean {
    return this.up.isBacklogged || this.down.isBacklogged;
  }

  connect(client: Endpoint, server: Endpoint): void {
    this.down.receiver = client;
    this.up.receiver = server;
  }

  setConditions(conditions: Required<Conditions>): void {
    this.up.conditions = conditions;
    this.down.conditions = conditions;
  }

  /** Loses all that is on its way, and all that is sent later. */
  cut(isSilent: boolean): void {
    const ends = [this.up.cut(), this.down.cut()];
    if (!isSilent) for (const end of ends) end?.disconnect(connectionLost());
  }
}
