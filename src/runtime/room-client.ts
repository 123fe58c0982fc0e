import { Client, type ClientOptions } from "../client/client.ts";
import type { Transport } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import type { Server } from "../server/server.ts";
import { ClientDriver, type Dialling } from "./client-driver.ts";
import { beforeDeadline, type DeadlineOptions } from "./deadline.ts";

/** A client that drives itself in real time, and knows which room it is in. */
export class RoomClient extends Client {
  /** @internal */
  admittedTo: string | undefined = undefined;
  /** The server that `connectLocal` joined it to, which makes this a listen server's own player. */
  localServer: Server | undefined = undefined;
  readonly #driver: ClientDriver;

  /** @internal */
  constructor(game: Game, transport: Transport, options: ClientOptions, dialling: Dialling = {}) {
    const driver = new ClientDriver(dialling);
    super(game, transport, driver, options);
    this.#driver = driver;
  }

  /** The room's name, or its code if it is private. Others join with it as `room`. A server without rooms has none. */
  get room(): string | undefined {
    return this.admittedTo;
  }

  /** @internal Starts driving the client. If that fails, nothing is left running. */
  async whenConnected(options: DeadlineOptions): Promise<this> {
    const connected = (): Promise<this> =>
      new Promise((resolve, reject) => {
        this.onConnect(() => resolve(this));
        this.onDisconnect(reject);
        this.#driver.start(this);
      });
    try {
      return await beforeDeadline(connected, options, (reason) => this.disconnect(reason));
    } catch (error) {
      this.close();
      throw error;
    }
  }
}
