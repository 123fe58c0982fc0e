import { Chest } from "../../../examples/frontier/chests/shared.ts";
import { Hurt, Wolf } from "../../../examples/frontier/combat/shared.ts";
import { Farm } from "../../../examples/frontier/farms/shared.ts";
import { Hut, Worker } from "../../../examples/frontier/forest/shared.ts";
import { Bulwark, Grenade } from "../../../examples/frontier/fort/shared.ts";
import { Journal } from "../../../examples/frontier/goals/shared.ts";
import { Player, Tool } from "../../../examples/frontier/players/shared.ts";
import { Pole } from "../../../examples/frontier/power/shared.ts";
import { Shop } from "../../../examples/frontier/shops/shared.ts";
import { Waypoint } from "../../../examples/frontier/waypoints/shared.ts";
import type { Frontier } from "../../../examples/frontier/world.ts";
import { Crate } from "../../../examples/frontier/yard/shared.ts";

/** How often each thing has happened. A name that is expected and stays at zero fails the soak. */
export class Usage {
  readonly counts: Record<string, number> = {};

  /** Expects something, and returns the function that counts it. */
  counter(name: string): () => void {
    this.counts[name] ??= 0;
    return () => void this.counts[name]++;
  }

  /** Expects something, and counts it if it has happened. */
  note(name: string, hasHappened: boolean): void {
    this.counts[name] = (this.counts[name] ?? 0) + Number(hasHappened);
  }

  add(counts: Usage["counts"]): void {
    for (const [name, count] of Object.entries(counts)) this.counts[name] = (this.counts[name] ?? 0) + count;
  }

  get unused(): string[] {
    return Object.keys(this.counts).filter((name) => this.counts[name] === 0);
  }

  toString(): string {
    return Object.entries(this.counts)
      .map(([name, count]) => `${name} ${count}`)
      .join(", ");
  }
}

/** Counts what the players' commands have really changed, and not what was only asked for. */
export function watchUsage({ server, abilities, forest, destruction }: Frontier, usage: Usage): void {
  const total = (stacks: Iterable<{ amount: number }>): number =>
    [...stacks].reduce((sum, { amount }) => sum + amount, 0);
  const levels: [rise: string, fall: string, level: () => number][] = [
    ["chest puts", "chest takes", () => total(server.query(Chest).flatMap(({ contents }) => [...contents]))],
    ["sales", "purchases", () => total(server.query(Shop).flatMap(({ stock }) => [...stock]))],
    ["plantings", "harvests", () => server.query(Farm)[0].crops.size],
    ["lamps lit", "lamps cut off", () => server.query(Pole).filter(({ isPowered }) => isPowered).length],
  ];
  for (const [rise, fall, level] of levels) {
    let before = level();
    server.onTick(() => {
      const now = level();
      usage.note(rise, now > before);
      usage.note(fall, now < before);
      before = now;
    });
  }
  const spawns = { huts: Hut, workers: Worker, grenades: Grenade, waypoints: Waypoint, "tools held": Tool };
  for (const [name, type] of Object.entries(spawns)) {
    const count = usage.counter(name);
    const loadedAt = server.tick;
    server.onSpawn(type, () => server.tick > loadedAt && count());
  }
  server.onChange(Player, "grounded", usage.counter("jumps and landings"));
  server.onChange(Crate, "position", usage.counter("crates moved"));
  server.onChange(Journal, "deeds", usage.counter("deeds"));
  abilities.onEvent(Hurt, ({ entity }) => {
    usage.note("players hurt", entity.is(Player));
    usage.note("wolves hurt", entity.is(Wolf));
  });
  abilities.onTag("State.Dead", (_, count) => usage.note("deaths", count > 0));
  abilities.onTag("State.Dashing", (_, count) => usage.note("dashes", count > 0));
  abilities.onTag("Harm.Poison", (_, count) => usage.note("poisonings", count > 0));
  forest.onFell(({ instance: { kind }, by }) => {
    usage.note("trees felled", by?.is(Player) === true && kind.tag === "Tree");
    usage.note("plants gathered", by?.is(Player) === true && kind.gatherable);
    usage.note("workers' yields", by?.is(Worker) === true);
  });
  destruction.onDamage(({ entity }) => {
    usage.note("walls hit", !entity.is(Bulwark));
    usage.note("moving walls hit", entity.is(Bulwark));
  });
  destruction.onBreak(({ piece }) => usage.note("pieces fallen", piece !== undefined));
}
