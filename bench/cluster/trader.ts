import { type Client, predict, type Random } from "wildwire";
import { Chest, STALLS, Trade, Trader, Walk, walk } from "./market.ts";

const TURN_METRES = 9;
const TRADE_EVERY_FRAMES = 90;

/** Paces across its stall's border for ever, and trades with the stall's chest. Call `frame` about 30 times a second. */
export class TraderBot {
  crossings = 0;
  trades = 0;
  rejoins = 0;
  isWalking = true;
  /** Called as its zone changes. */
  onCrossing = (): void => {};
  readonly client: Client;
  private heading = 1;
  private isTrading = false;
  private readonly stall: number;
  private readonly random: Random;

  constructor(client: Client, number: number, random: Random) {
    this.client = client;
    this.stall = number % STALLS.length;
    this.random = random;
    predict(client, Walk, { step: walk, input: () => ({ x: 0, z: 0, [STALLS[this.stall].axis]: this.steer() }) });
    client.onChange(Trader, "zone", (_trader, zone, before) => {
      if (!zone || !before) return;
      this.crossings++;
      this.onCrossing();
    });
    client.onBack((how) => {
      if (how === "rejoined") this.rejoins++;
    });
  }

  frame(): void {
    this.client.frame();
    if (this.isWalking && !this.isTrading && !this.client.away && this.random.chance(1 / TRADE_EVERY_FRAMES))
      void this.trade();
  }

  private steer(): number {
    const trader = this.client.viewTarget;
    if (!this.isWalking || !trader?.is(Trader)) return 0;
    if (this.heading * trader.position[STALLS[this.stall].axis] > TURN_METRES) this.heading *= -1;
    return this.heading;
  }

  private async trade(): Promise<void> {
    const chest = this.client.query(Chest).find(({ stall }) => stall === this.stall);
    this.isTrading = true;
    const { ok } = await this.client.request(Trade, { chest, isTaking: this.random.chance(0.5) });
    this.isTrading = false;
    if (ok) this.trades++;
  }
}
