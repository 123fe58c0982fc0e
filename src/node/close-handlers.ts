import { AsyncLocalStorage } from "node:async_hooks";
import { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";

/** Follows an `onClose` handler through whatever it awaits. It costs nothing until the first server closes. */
const closings = new AsyncLocalStorage<{ isOver: boolean }>();

/** Makes `isInCloseHandler` true in the handlers of a server, or of every room. */
export function followCloseHandlers(target: Server | Rooms): void {
  if (target instanceof Rooms) {
    target.onCreate(({ server }) => followCloseHandlers(server));
    return;
  }
  // A timer that a handler has started keeps the mark, and may outlive the closing.
  const closing = { isOver: false };
  target.closing.around = (callHandlers) => closings.run(closing, callHandlers);
  void target.finished.then(() => {
    closing.isOver = true;
  });
}

/** Whether a server's `finished` may be waiting for the caller, who then must not wait for that in turn. */
export function isInCloseHandler(): boolean {
  return closings.getStore()?.isOver === false;
}
