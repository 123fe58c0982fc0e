import type { Client, Server } from "wildwire";
import { Wolf } from "../../../examples/frontier/combat/shared.ts";
import { Boss, Creature } from "../../../examples/frontier/creatures/shared.ts";
import { Worker } from "../../../examples/frontier/forest/shared.ts";
import type { Located } from "../../../examples/frontier/land/space.ts";
import { Player } from "../../../examples/frontier/players/shared.ts";
import { Crate } from "../../../examples/frontier/yard/shared.ts";
import { demand, shown } from "./fault.ts";

const MOVERS = [Player, Creature, Wolf, Boss, Worker, Crate];

/** A place to the centimetre, as a small integer. */
function markOf({ position: { x, y, z } }: Located): number {
  return (
    (Math.imul(Math.round(100 * x), 73856093) ^
      Math.imul(Math.round(100 * y), 19349663) ^
      Math.imul(Math.round(100 * z), 83492791)) >>
    2
  );
}

/** Every place at which one server's movers have been. Motion that is decoded from a wrong baseline is at none of them. */
export class Trails {
  private readonly marks = new Map<number, number[]>();
  private readonly server: Server;

  constructor(server: Server) {
    this.server = server;
  }

  /** Call after each tick. */
  observe(): void {
    for (const type of MOVERS) {
      for (const entity of this.server.query(type as typeof Crate)) {
        const trail = this.marks.get(entity.id);
        const mark = markOf(entity);
        if (trail === undefined) this.marks.set(entity.id, [mark]);
        else if (trail.at(-1) !== mark) trail.push(mark);
      }
    }
  }

  /** Holds at any moment, whatever the network does. */
  check(client: Client): void {
    for (const type of MOVERS)
      for (const entity of client.query(type as typeof Crate))
        demand(
          (this.marks.get(entity.id)?.lastIndexOf(markOf(entity)) ?? -1) >= 0,
          () =>
            `it has ${entity.constructor.name} ${entity.id} at ${shown({ ...entity.position })}, where it never was`,
        );
  }
}
