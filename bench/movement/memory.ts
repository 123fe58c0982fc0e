/** Call before Rapier loads. It keeps its memory to itself, so this notes each one as it is made. */
export function watchMemory(): () => { readonly heapBytes: number; readonly wasmBytes: number } {
  const memories: WebAssembly.Memory[] = [];
  WebAssembly.instantiate = new Proxy(WebAssembly.instantiate, {
    async apply(instantiate, self, args) {
      const made = await Reflect.apply(instantiate, self, args);
      const exported = Object.values((made.instance ?? made).exports);
      memories.push(...exported.filter((value) => value instanceof WebAssembly.Memory));
      return made;
    },
  });
  return () => {
    if (!globalThis.gc || memories.length === 0) throw new Error("Memory needs --expose-gc, and Rapier loaded");
    // Buffers are freed by the collection after the one that finds them unused.
    globalThis.gc();
    globalThis.gc();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    const wasmBytes = memories.reduce((total, { buffer }) => total + buffer.byteLength, 0);
    return { heapBytes: heapUsed + arrayBuffers, wasmBytes };
  };
}
