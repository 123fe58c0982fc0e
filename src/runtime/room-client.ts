import { Client, type ClientOptions } from "../client/client.ts";
import type { Transport } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import { ClientDriver } from "./client-driver.ts";
import { beforeDeadline, type DeadlineOptions } from "./deadline.ts";

/** A client that drives itself in real time, and knows which room it is in. */
export class RoomClient extends Client {
  private readonly driver: ClientDriver;
  private admittedTo: string | undefined = undefined;

  /** @internal */
  constructor(game: Game, transport: Transport, options: ClientOptions) {
    const driver = new ClientDriver();
    super(game, transport, driver, options);
    this.driver = driver;
  }

  /** The room's name, or its code if it is private. Others join with it as `room`. A server without rooms has none. */
  get room(): string | undefined {
    return this.admittedTo;
  }

  /** @internal The client sends nothing until the server has let it in. */
  admit(room: string | undefined): void {
    this.admittedTo = room;
    this.driver.start(this);
  }

  /** @internal */
  whenConnected(options: DeadlineOptions): Promise<this> {
    const connected = (): Promise<this> =>
      new Promise((resolve, reject) => {
        this.onConnect(() => resolve(this));
        this.onDisconnect(reject);
      });
    return beforeDeadline(connected, options, (reason) => this.disconnect(reason));
  }
}
