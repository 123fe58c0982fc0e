import { Rooms } from "../runtime/rooms.ts";
import { TICK_PHASES } from "../server/monitor/stopwatch.ts";
import { type Catalogue, perServer } from "./catalogue.ts";

/** Among them are a tick's lengths at 60, 30, 20 and 10 Hz. */
const TICK_BUCKETS = [0.0005, 0.001, 0.002, 0.004, 0.008, 0.0167, 0.025, 0.0334, 0.05, 0.1, 0.25, 1];

export function exportTicks(catalogue: Catalogue): void {
  const totalsOf = perServer(() => ({ slowTicks: 0, seconds: TICK_PHASES.map(() => 0) }));
  const ticks = catalogue.histogram({ name: "wildwire_tick_seconds", help: "How long ticks take" }, TICK_BUCKETS);
  catalogue.counter(
    { name: "wildwire_tick_phase_seconds_total", help: "Time spent in each phase of the tick", label: "phase" },
    (server) => TICK_PHASES.map((phase, i) => [phase, totalsOf(server).seconds[i]]),
  );
  catalogue.counter(
    { name: "wildwire_slow_ticks_total", help: "Ticks that took longer than a tick's length" },
    (server) => totalsOf(server).slowTicks,
  );
  catalogue.watch((server) => {
    const totals = totalsOf(server);
    const stop = server.monitor.timeTicks(
      () => performance.now(),
      (times) => {
        let seconds = 0;
        for (const [i, phase] of TICK_PHASES.entries()) {
          seconds += times[phase] / 1000;
          totals.seconds[i] += times[phase] / 1000;
        }
        ticks.observe(seconds);
        if (seconds * server.settings.tickRate > 1) totals.slowTicks++;
      },
    );
    return [stop];
  });
}

export function exportWorld(catalogue: Catalogue): void {
  const { target } = catalogue;
  catalogue.gauge({ name: "wildwire_entities", help: "Living entities", label: "type" }, ({ game, replication }) =>
    game.entityTypes
      .filter(({ definition }) => definition.kind === "entity")
      .map(({ name, index }) => [name, replication.store.shelves[index].count]),
  );
  catalogue.counter(
    { name: "wildwire_errors_total", help: "Errors that a server's handlers threw" },
    ({ errors }) => errors.count,
  );
  if (target instanceof Rooms)
    catalogue.gauge({ name: "wildwire_rooms", help: "Open rooms" }, ({ closed }) => Number(!closed));
}
