// Calls that a game makes on its server, which send nothing.

import assert from "node:assert/strict";
import { createServer, defineGame } from "wildwire";
import type { Cases } from "../case.ts";

export const cases: Cases = {
  timers: {
    unit: "timer set, and run or cancelled",
    size: [5000, "timers waiting"],
    period: 30,
    start(size, random) {
      const server = createServer(defineGame({}));
      let [set, ran, cancelled] = [0, 0, 0];
      return {
        run() {
          // They wait five seconds on average.
          const count = Math.ceil(size / 150);
          for (let i = 0; i < count; i++, set++) {
            const cancel = server.after(random.between(0, 10), () => ran++);
            if (i % 4 === 0) {
              cancel();
              cancelled++;
            }
          }
          server.step();
          return count;
        },
        check() {
          for (let i = 0; i <= 300; i++) server.step();
          assert.equal(ran + cancelled, set);
        },
      };
    },
  },
};
