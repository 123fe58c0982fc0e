import type { Unsubscribe } from "../core/hooks.ts";
import type { Server } from "../server/server.ts";

interface Driver {
  users: number;
  timer: ReturnType<typeof setTimeout>;
  readonly stopWatching: Unsubscribe;
}

const drivers = new WeakMap<Server, Driver>();

/**
 * Ticks a server in real time until it closes or the returned function is called. Callers share one driver, which
 * stops when the last of them does. The first tick comes after this returns.
 */
export function run(server: Server): () => void {
  if (server.closed) return () => {};
  const driver = drivers.get(server) ?? start(server);
  driver.users++;
  let isReleased = false;
  return () => {
    if (isReleased) return;
    isReleased = true;
    if (--driver.users === 0) stop(server, driver);
  };
}

function start(server: Server): Driver {
  const tick = (): void => {
    const nextMs = server.update(performance.now());
    // A handler may have stopped this driver. Timers drop fractions, which would wake it just too early.
    if (drivers.get(server) === driver)
      driver.timer = setTimeout(tick, Math.max(0, Math.ceil(nextMs - performance.now())));
  };
  const driver: Driver = {
    users: 0,
    timer: setTimeout(tick),
    stopWatching: server.onClose(() => stop(server, driver)),
  };
  drivers.set(server, driver);
  return driver;
}

function stop(server: Server, driver: Driver): void {
  clearTimeout(driver.timer);
  driver.stopWatching();
  drivers.delete(server);
}
