import type { Transition } from "./transition.ts";

const NONE: readonly Transition[] = [];

/**
 * The entities that one client has only through another, their leader, such as a weapon through its holder. The client
 * must never hold one without the other, so a leader's leave travels with those of its followers, or after them.
 */
export class Followers {
  /** By slot in view. */
  private readonly leaders = new Map<number, number>();
  /** By leader: the leaves of its followers that are not known to have arrived. */
  private readonly leaves = new Map<number, Set<Transition>>();

  /** A slot's leader, or -1. */
  leaderOf(slot: number): number {
    return this.leaders.size > 0 ? (this.leaders.get(slot) ?? -1) : -1;
  }

  setLeader(slot: number, leader: number): void {
    if (leader >= 0) this.leaders.set(slot, leader);
    else if (this.leaders.size > 0) this.leaders.delete(slot);
  }

  addLeave(leave: Transition): void {
    this.leaves.set(leave.leader, (this.leaves.get(leave.leader) ?? new Set()).add(leave));
  }

  deleteLeave(leave: Transition): void {
    const leaves = this.leaves.get(leave.leader);
    if (leaves?.delete(leave) && leaves.size === 0) this.leaves.delete(leave.leader);
  }

  /** The leaves that must arrive no later than the client loses what it has in a slot. */
  leavesBefore(slot: number): readonly Transition[] {
    const direct = this.leaves.size > 0 ? this.leaves.get(slot) : undefined;
    if (direct === undefined) return NONE;
    const all = new Set(direct);
    for (const leave of all) for (const further of this.leaves.get(leave.slot) ?? NONE) all.add(further);
    return [...all];
  }
}
