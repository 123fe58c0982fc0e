import { expect, test, vi } from "vitest";
import { run } from "wildwire";
import { chatServer } from "./chat.ts";
import { useFakeTime } from "./fake-time.ts";

useFakeTime();

test("a running server ticks at its rate without drifting, starting after run returns", () => {
  const server = chatServer({ tickRate: 30 });
  run(server);
  expect(server.tick).toBe(0);
  vi.advanceTimersByTime(60_010);
  expect(server.tick).toBe(1 + 60 * 30);
});

test("callers share one driver, which stops when the last of them does", () => {
  const server = chatServer({ tickRate: 10 });
  const [first, second] = [run(server), run(server)];
  expect(vi.getTimerCount()).toBe(1);
  first();
  first();
  vi.advanceTimersByTime(950);
  expect(server.tick).toBe(10);
  second();
  expect(vi.getTimerCount()).toBe(0);
});

test("a server that was stopped can be run again", () => {
  const server = chatServer({ tickRate: 10 });
  run(server)();
  run(server);
  vi.advanceTimersByTime(950);
  expect(server.tick).toBe(10);
});

test("a handler can stop the driver, or replace it, from inside a tick", () => {
  const server = chatServer({ tickRate: 10 });
  let stop = run(server);
  server.after(0.2, () => {
    stop();
    stop = run(server);
  });
  server.after(0.5, () => stop());
  vi.advanceTimersByTime(2000);
  expect(server.tick).toBe(5);
  expect(vi.getTimerCount()).toBe(0);
});

test("a closed server has no timer, whether it closed between ticks, inside one or before it was run", () => {
  const [between, inside, before] = [chatServer(), chatServer(), chatServer()];
  before.close();
  for (const server of [between, inside, before]) run(server);
  inside.after(0.1, () => inside.close());
  vi.advanceTimersByTime(200);
  expect(vi.getTimerCount()).toBe(1);
  between.close();
  expect(vi.getTimerCount()).toBe(0);
});
