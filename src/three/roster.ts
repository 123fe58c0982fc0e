import type { Client, ClientEntity, EntityDefinition, Unsubscribe } from "../index.ts";

export interface RosterOptions<D extends EntityDefinition> {
  /** Asked once, as an entity enters. Those that it refuses are left out. */
  readonly filter?: (entity: ClientEntity<D>) => boolean;
}

/** Whatever shows a roster's entities. */
export interface Display<E> {
  /** Called just before `entity` takes the place after the last. If it throws, the entity is left out. */
  add(entity: E, index: number): void;
  /** Called just after `entity` has left `index`, and the last entity has moved there. */
  remove(entity: E, index: number): void;
  /** Called for each `client.frame()`. */
  draw(): void;
}

/** The entities of one type that are in view, in a list with no gaps. */
export class Roster<D extends EntityDefinition> {
  readonly entities: ClientEntity<D>[] = [];
  private readonly indices = new Map<ClientEntity<D>, number>();
  private readonly display: Display<ClientEntity<D>>;
  private subscriptions: Unsubscribe[] = [];

  constructor(display: Display<ClientEntity<D>>) {
    this.display = display;
  }

  /** Adds the entities that are already in view, and follows the client from here on. */
  start(client: Client, definition: D, { filter }: RosterOptions<D>): void {
    this.subscriptions = [
      client.onLeave(definition, (entity) => this.remove(entity)),
      client.onFrame(() => this.display.draw()),
      client.onEnter(definition, (entity) => {
        if (filter === undefined || filter(entity)) this.add(entity);
      }),
    ];
  }

  indexOf(entity: ClientEntity<D>): number | undefined {
    return this.indices.get(entity);
  }

  /** Stops following the client, and removes every entity. */
  stop(): void {
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
    while (this.entities.length > 0) this.remove(this.entities[this.entities.length - 1]);
  }

  private add(entity: ClientEntity<D>): void {
    const index = this.entities.length;
    this.display.add(entity, index);
    this.entities.push(entity);
    this.indices.set(entity, index);
  }

  private remove(entity: ClientEntity<D>): void {
    const index = this.indices.get(entity);
    if (index === undefined) return;
    const last = this.entities[this.entities.length - 1];
    this.entities[index] = last;
    this.indices.set(last, index);
    this.entities.pop();
    this.indices.delete(entity);
    this.display.remove(entity, index);
  }
}
