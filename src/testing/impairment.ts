import { Random } from "../core/random.ts";
import { connectionLost } from "../link/goodbye.ts";
import type { Attach, Detour, Endpoint, Transport } from "../link/transport.ts";
import { REAL_TIME } from "../runtime/clock.ts";
import { Channel, type Conditions, checkedConditions, HEALED } from "./channel.ts";

/** Adds delay and loss to a real client's connection, on top of what the network does. Give it to `connect` as `via`. */
export class Impairment implements Detour {
  private current: Required<Conditions>;
  private readonly channels = new Set<Channel>();
  private readonly random: Random;

  /** @internal */
  constructor(options: ImpairmentOptions) {
    this.current = checkedConditions(options);
    this.random = new Random(options.seed ?? 1);
  }

  get conditions(): Required<Conditions> {
    return this.current;
  }

  /** Changes the given conditions from the next packet on. */
  setConditions(conditions: Conditions): void {
    this.current = checkedConditions({ ...this.current, ...conditions });
    for (const channel of this.channels) channel.conditions = this.current;
  }

  /** Ends every fault but the delay. */
  heal(): void {
    this.setConditions(HEALED);
  }

  /** Breaks the connection and loses what is being delayed. The client then resumes. */
  drop(): void {
    for (const end of [...this.channels].map((channel) => channel.cut())) end?.disconnect(connectionLost());
  }

  insert(transport: Transport, attach: Attach): Endpoint {
    const [up, down] = [this.channel(transport), this.channel(transport)];
    const close = (): void => {
      down.cut();
      this.channels.delete(up);
      this.channels.delete(down);
      transport.close();
    };
    up.receiver = { receive: (packet) => transport.send(packet), disconnect: close };
    down.receiver = attach({
      kind: transport.kind,
      ordered: transport.ordered,
      get bufferedBytes() {
        return up.bufferedBytes + transport.bufferedBytes;
      },
      send: (packet) => up.send(packet),
      close() {
        // What is still being delayed, such as a goodbye, goes at once.
        up.drain();
        close();
      },
    });
    return {
      receive: (packet) => down.send(packet),
      disconnect(reason) {
        down.drain()?.disconnect(reason);
      },
    };
  }

  private channel({ ordered }: Transport): Channel {
    const channel = new Channel(REAL_TIME, this.random, ordered, this.current);
    this.channels.add(channel);
    return channel;
  }
}

export interface ImpairmentOptions extends Conditions {
  readonly seed?: number;
}

/** Makes delay and loss for a real connection, to give to `connect` as `via`. */
export function impairment(options: ImpairmentOptions = {}): Impairment {
  return new Impairment(options);
}
