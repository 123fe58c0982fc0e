import type { Server } from "wildwire";
import { Chest } from "../../../examples/frontier/chests/shared.ts";
import { Player } from "../../../examples/frontier/players/shared.ts";
import { Shop } from "../../../examples/frontier/shops/shared.ts";
import type { World } from "../../../examples/frontier/world.ts";
import { demand } from "./fault.ts";

interface Amount {
  readonly item: string;
  readonly amount: number;
}

interface Row {
  readonly account?: string | null;
  readonly data?: string;
}

function liveStacks(server: Server): Amount[] {
  const containers = [
    ...server.query(Player).map(({ bag }) => bag),
    ...server.query(Chest).map(({ contents }) => contents),
    ...server.query(Shop).map(({ stock }) => stock),
  ];
  return containers.flatMap((stacks) => stacks.map(({ item, amount }) => ({ item: item.name, amount })));
}

/** Read by the documented format, and not by the code that loads it. */
function savedStacks(dump: string, isWanted: (row: Row) => boolean): Amount[] {
  const [, ...rows] = dump.split("\n");
  return rows
    .filter((line) => line.includes("amount"))
    .map((line): Row => JSON.parse(line))
    .filter(isWanted)
    .flatMap(({ data = "{}" }) => {
      const { fields } = JSON.parse(data);
      return fields?.bag ?? fields?.contents ?? fields?.stock ?? [];
    });
}

/** What there should be of each item: all that was made, less all that was used up. */
export class Books {
  private entries: (Amount & { readonly time: number })[] = [];

  /** A loaded world starts at the time of its save, so whatever came later is struck out. */
  follow({ server, ledger, isNew }: World): void {
    const opening = liveStacks(server).map((stack) => ({ ...stack, time: 0 }));
    this.entries = isNew ? opening : this.upTo(server.time);
    ledger.onSupply((item, amount) => this.entries.push({ item: item.name, amount, time: server.time }));
  }

  checkSave(dump: string, time: number): void {
    balance(
      "the save",
      savedStacks(dump, () => true),
      this.upTo(time),
    );
  }

  /** Those who are offline must have been saved since they left. */
  checkWorld(server: Server, dump: string): void {
    const online = new Set(server.peers.map(({ account }) => account));
    const putAway = savedStacks(dump, ({ account }) => typeof account === "string" && !online.has(account));
    balance("the world", [...liveStacks(server), ...putAway], this.entries);
  }

  private upTo(time: number): Books["entries"] {
    return this.entries.filter((entry) => entry.time <= time + 1e-6);
  }
}

function balance(where: string, found: readonly Amount[], due: readonly Amount[]): void {
  for (const name of new Set([...found, ...due].map(({ item }) => item))) {
    const [has, should] = [found, due].map((all) =>
      all.reduce((sum, { item, amount }) => sum + (item === name ? amount : 0), 0),
    );
    demand(has === should, () => `${where} has ${has} ${name}, and not ${should}`);
  }
}
