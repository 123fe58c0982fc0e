import { isDeepStrictEqual } from "node:util";
import type { Client, ClientEntity, Entity, Server } from "wildwire";
import { shortestTurn } from "../../../examples/frontier/land/space.ts";
import type { Usage } from "../play/usage.ts";
import { demand, shown } from "./fault.ts";
import { isPrivate, secretsOf, TYPES, type TypeRules, type Verdict, type Viewer } from "./sight.ts";

type Values = Record<string, unknown>;

/** What one viewer should have had of one entity, over the ticks that were watched. */
class Expectation {
  ticks = 0;
  readonly verdicts = new Set<Verdict>();
  readonly fields = new Map<string, Set<Verdict>>();
}

/** The step of each smooth field. A client may be half of one off, and has to have everything else exactly. */
const PRECISIONS: Readonly<Record<string, number>> = {
  ...{ position: 0.01, rotation: 0.002, yaw: Math.PI / 128, size: 0.05, velocity: 1e-5, scale: 1e-6, health: 1e-5 },
  ...{ "Debris.position": 0.02, "Debris.rotation": 0.016 },
};

function agrees(held: unknown, truth: unknown, precision: number | undefined, isAngle: boolean): boolean {
  if (precision === undefined || held === undefined) return isDeepStrictEqual(held, truth);
  if (typeof held !== "number")
    return Object.entries(truth as Values).every(([axis, part]) =>
      agrees((held as Values)[axis], part, precision, false),
    );
  const gap = held - (truth as number);
  return Math.abs(isAngle ? shortestTurn(gap) : gap) <= 0.501 * precision;
}

const unanimous = (verdicts: ReadonlySet<Verdict>): Verdict => (verdicts.size === 1 ? [...verdicts][0] : undefined);

/**
 * Holds mirrors to the world as it has been for the last few ticks, since Frontier never rests. A client must have what it
 * could see in all of them, nothing that it could see in none, and in each field a value from one of them.
 */
export class MirrorCheck {
  private ticks = 0;
  private readonly past = new Map<number, Values[]>();
  private readonly expected = new Map<Viewer, Map<number, Expectation>>();
  private readonly types = new Map<number, TypeRules>();
  private readonly server: Server;

  constructor(server: Server, viewers: readonly Viewer[]) {
    this.server = server;
    for (const viewer of viewers) this.expected.set(viewer, new Map());
  }

  /** Call after each tick. */
  observe(): void {
    this.ticks++;
    for (const type of TYPES) for (const entity of this.server.query(type.definition)) this.judge(type, entity);
  }

  check(client: Client, viewer: Viewer, usage: Usage): void {
    const expected = this.expected.get(viewer) as Map<number, Expectation>;
    demand(client.viewTarget?.id === viewer.id, () => "its view target is not its character");
    for (const type of TYPES)
      for (const { id } of client.query(type.definition))
        demand(
          expected.has(id) && this.types.get(id) === type,
          () => `it has ${type.name} ${id}, which it may not see`,
        );

    for (const [id, { ticks, verdicts, fields }] of expected) {
      const type = this.types.get(id) as TypeRules;
      const held: Values | undefined = client.get(id)?.toJSON();
      const isRelevant = ticks === this.ticks ? unanimous(verdicts) : undefined;
      demand(held !== undefined || !(isRelevant || type.isPlaced), () => `it lacks ${type.name} ${id}`);
      if (held === undefined) continue;
      for (const [name, value] of Object.entries(held)) {
        const path = `${type.name} ${id}'s ${name}`;
        const verdicts = fields.get(name);
        const isDue = verdicts && unanimous(verdicts);
        if (verdicts && type.isPlaced && name !== "coins") usage.note(`${name} seen`, isDue === true);
        if (isDue === false) demand(value === undefined, () => `it has ${path}, which it may not see`);
        if (verdicts ? value === undefined && !(isDue && isRelevant) : type.isPlaced && !isRelevant) continue;
        const precision = PRECISIONS[`${type.name}.${name}`] ?? PRECISIONS[name];
        const truths = (this.past.get(id) as Values[]).map((values) => values[name]);
        demand(
          truths.some((truth) => agrees(value, truth, precision, name === "yaw")),
          () => `it has ${shown(value)} for ${path}, which went from ${shown(truths[0])} to ${shown(truths.at(-1))}`,
        );
      }
    }
  }

  private judge(type: TypeRules, entity: Entity): void {
    let isWanted = false;
    for (const [viewer, expected] of this.expected) {
      const verdict = type.entity(entity, viewer);
      if (verdict === false && !type.isPlaced && !expected.has(entity.id)) continue;
      const expectation = expected.get(entity.id) ?? new Expectation();
      expected.set(entity.id, expectation);
      expectation.ticks++;
      expectation.verdicts.add(verdict);
      for (const [name, rule] of Object.entries(type.fields ?? {}))
        expectation.fields.set(name, (expectation.fields.get(name) ?? new Set()).add(rule(entity, viewer)));
      isWanted = true;
    }
    if (!isWanted) return;
    if (!this.past.has(entity.id)) this.past.set(entity.id, []);
    this.past.get(entity.id)?.push(entity.toJSON());
    this.types.set(entity.id, type);
  }
}

/** Holds at any moment, whatever the network does. */
export function checkSecrets(client: Client): void {
  for (const type of TYPES) {
    const others = secretsOf(type, false);
    for (const entity of client.query(type.definition)) {
      demand(entity.owned || !isPrivate(type), () => `it has another player's ${type.name}`);
      for (const name of entity === client.viewTarget ? secretsOf(type, true) : others)
        demand(Reflect.get(entity, name) === undefined, () => `it has ${type.name} ${entity.id}'s secret ${name}`);
    }
  }
}

/** Returns a check that the callbacks have told of exactly what is in the mirror. */
export function followCallbacks(client: Client): () => void {
  const entered = new Set<ClientEntity>();
  for (const { name, definition } of TYPES) {
    client.onEnter(definition, (entity) => {
      demand(!entered.has(entity), () => `${name} ${entity.id} entered twice`);
      entered.add(entity);
    });
    client.onLeave(definition, (entity) =>
      demand(entered.delete(entity), () => `${name} ${entity.id} left without entering`),
    );
  }
  return () => {
    const held = TYPES.flatMap(({ definition }) => client.query(definition));
    demand(
      held.length === entered.size && held.every((entity) => entered.has(entity)),
      () => `it has ${held.length} entities, and its callbacks have told of ${entered.size}`,
    );
  };
}
