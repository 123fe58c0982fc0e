import { type Population, VIEW_METRES } from "./scene.ts";

/** How many clients decode all that they are sent, to be checked at the end. */
export const DECODING_CLIENTS = 3;

export interface Seen {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly yaw: number;
  readonly health: number;
  readonly kind: number;
}

/** One library serving one scene. */
export interface Contender {
  /** Sent to all clients so far. */
  readonly bytesSent: number;
  /** How long the world must rest for every view to be refreshed and every loss to be made up for. */
  readonly restingTicks: number;
  /** The timed part: takes in acks, writes the population's last step, decides visibility and encodes. */
  tick(): void;
  /** Gives clients what the tick sent. Returns the milliseconds that the first one took to decode it. */
  deliver(): number;
  seenBy(client: number, entity: number): Seen | undefined;
  /** Lets go of all that is not the server's, before memory is measured. */
  dropClients(): void;
}

/** Half a step of 1 cm, and of 8 bits of yaw. */
const POSITION_TOLERANCE = 0.00501;
const YAW_TOLERANCE = Math.PI / 256 + 1e-6;

/** Throws unless each decoding client holds what is in range of it, nothing that is far out of range, and true values. */
export function checkClients(contender: Pick<Contender, "seenBy">, population: Population, clients: number): void {
  const { x, y, z, yaw, health, kind } = population;
  for (let client = 0; client < Math.min(DECODING_CLIENTS, clients); client++) {
    for (let i = 0; i < population.count; i++) {
      const seen = contender.seenBy(client, i);
      const metres = Math.hypot(x[i] - x[client], y[i] - y[client], z[i] - z[client]);
      const fail = (problem: string): never => {
        throw new Error(`Client ${client} ${problem} entity ${i}, ${metres} m away: ${JSON.stringify(seen)}`);
      };
      if (seen === undefined) {
        if (metres < VIEW_METRES - 0.1) fail("lacks");
        continue;
      }
      if (metres > 1.1 * VIEW_METRES + 0.1) fail("still has");
      const offset = Math.max(Math.abs(seen.x - x[i]), Math.abs(seen.y - y[i]), Math.abs(seen.z - z[i]));
      const turn = Math.abs(Math.atan2(Math.sin(seen.yaw - yaw[i]), Math.cos(seen.yaw - yaw[i])));
      const isRight =
        offset <= POSITION_TOLERANCE && turn <= YAW_TOLERANCE && seen.health === health[i] && seen.kind === kind[i];
      if (!isRight) fail("has wrong values for");
    }
  }
}
