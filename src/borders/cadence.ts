/** The most that a frame is held back so that the late ones do not make copies stutter. */
const MAX_HELD_TICKS = 2;
/** How long a frame's lateness is remembered: for one to two of these. */
const WINDOW_TICKS = 150;

/** Says when a neighbour's frames are applied: one a tick, at a steady age, whatever the jitter and the clocks. */
export class Cadence {
  private newestTick = -Infinity;
  private windowEndsAt = -Infinity;
  /** The least and the greatest age at which frames have come: in this window, and in the last. */
  private least = [Infinity, Infinity];
  private greatest = [-Infinity, -Infinity];

  /** The newest tick whose frame is due in `tick`, given those of the frames that are waiting. */
  dueTick(tick: number, waiting: readonly number[]): number {
    if (tick >= this.windowEndsAt) {
      this.windowEndsAt = tick + WINDOW_TICKS;
      this.least = [Infinity, this.least[0]];
      this.greatest = [-Infinity, this.greatest[0]];
    }
    const { least, greatest } = this;
    for (const sentTick of waiting) {
      if (sentTick <= this.newestTick) continue;
      this.newestTick = sentTick;
      least[0] = Math.min(least[0], tick - sentTick);
      greatest[0] = Math.max(greatest[0], tick - sentTick);
    }
    return tick - Math.min(Math.max(greatest[0], greatest[1]), Math.min(least[0], least[1]) + MAX_HELD_TICKS);
  }
}
