import { type Population, VIEW_METRES } from "./scene.ts";

const CELL_METRES = 50;
/** Cells along each side, which covers more than the world. */
const SIDE = 256;
const LEAVE_METRES = 1.1 * VIEW_METRES;

function cellAlong(coordinate: number): number {
  return Math.floor(coordinate / CELL_METRES) + SIDE / 2;
}

/** What one client has in view. */
export interface Interest {
  readonly viewer: number;
  readonly inView: Set<number>;
  add(entity: number): void;
  remove(entity: number): void;
}

/** The grid that a Colyseus game writes for itself, since Colyseus leaves who sees what to the game. */
export class InterestGrid {
  private readonly cells: (number[] | undefined)[] = new Array(SIDE * SIDE);
  private readonly cellOf: Int32Array;
  private readonly population: Population;

  constructor(population: Population) {
    this.population = population;
    this.cellOf = new Int32Array(population.count).fill(-1);
  }

  place(entity: number): void {
    const cell = cellAlong(this.population.x[entity]) * SIDE + cellAlong(this.population.z[entity]);
    if (cell === this.cellOf[entity]) return;
    const previous = this.cellOf[entity] < 0 ? undefined : this.cells[this.cellOf[entity]];
    previous?.splice(previous.indexOf(entity), 1);
    this.cells[cell] ??= [];
    this.cells[cell].push(entity);
    this.cellOf[entity] = cell;
  }

  refresh(interest: Interest): void {
    const { viewer, inView } = interest;
    const { x, z } = this.population;
    for (const entity of inView) {
      if (this.distanceSquared(viewer, entity) <= LEAVE_METRES ** 2) continue;
      inView.delete(entity);
      interest.remove(entity);
    }
    for (let column = cellAlong(x[viewer] - VIEW_METRES); column <= cellAlong(x[viewer] + VIEW_METRES); column++) {
      for (let row = cellAlong(z[viewer] - VIEW_METRES); row <= cellAlong(z[viewer] + VIEW_METRES); row++) {
        const cell = this.cells[column * SIDE + row];
        if (cell === undefined) continue;
        for (const entity of cell) {
          if (this.distanceSquared(viewer, entity) > VIEW_METRES ** 2 || inView.has(entity)) continue;
          inView.add(entity);
          interest.add(entity);
        }
      }
    }
  }

  private distanceSquared(a: number, b: number): number {
    const { x, y, z } = this.population;
    return (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2 + (z[a] - z[b]) ** 2;
  }
}
