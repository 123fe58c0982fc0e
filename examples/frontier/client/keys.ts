/** Calls `handler` once for each press of a key. The browser's own shortcuts are left to it. */
export function onKey(code: string, handler: (event: KeyboardEvent) => void): void {
  addEventListener("keydown", (event) => {
    if (event.code === code && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) handler(event);
  });
}
