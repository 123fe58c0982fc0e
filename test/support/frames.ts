/** Lets time pass frame by frame, and returns what `read` gave in each. 144 frames a second never line up with ticks. */
export function film(net, seconds, read, framesPerSecond = 144) {
  return Array.from({ length: Math.round(seconds * framesPerSecond) }, () => {
    net.run(1 / framesPerSecond);
    return read();
  });
}

/** How much each value differs from the one before. */
export function steps(values) {
  return values.slice(1).map((value, i) => value - values[i]);
}

/** Runs ticks until `done`, and fails if that takes over a simulated minute. */
export function stepUntil(net, done) {
  for (const start = net.time; !done(); net.step()) {
    if (net.time - start > 60) throw new Error(`Still waiting after a minute for ${done}`);
  }
}
