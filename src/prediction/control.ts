// A control's messages. A term is one spell of one peer's control; its inputs are numbered from 1.
//
//   Inputs  client, unreliable   the term, the number of the first input, and the inputs not yet acknowledged
//   Report  server, unreliable   each tick: the last input applied, the buffer's state, and the exact predicted fields
//   End     server, reliable     a term is over

import { show } from "../core/errors.ts";
import type { Conditional } from "../schema/conditions.ts";
import {
  type CommandDefinition,
  command,
  type EntityDefinition,
  type EventDefinition,
  event,
  struct,
} from "../schema/definitions.ts";
import type { Field } from "../schema/field.ts";
import type { GameDefinitions } from "../schema/game.ts";
import * as t from "../schema/t.ts";
import type { Inputs, Side, ValueOf, Values } from "../schema/values.ts";
import { exactField, type FieldValues } from "./exact-fields.ts";
import { reportEvent } from "./report.ts";
import type { Timetable } from "./timetable.ts";

/** A packet repeats at most this many inputs. */
export const MOST_REPEATED = 16;
/** Far enough below the limit of a report's numbers that no input can be numbered past it. */
const LAST_FIRST_NUMBER = 2 ** 31 - 1 - MOST_REPEATED;
const MOST_PACKETS_PER_SECOND = 500;

export interface ControlOptions<Input, Name> {
  /** The fields of one tick's input. */
  readonly input: Input;
  /** The entity's fields that the step writes. */
  readonly predicts: readonly Name[];
}

/** What a step may rely on in an entity that a field refers to, since it runs on both sides. */
interface EitherSide extends Side {
  readonly entity: { readonly id: number };
}

type FieldsOf<C extends Control> = C["entity"]["fields"];
type PredictedName<C extends Control> = C["predicts"][number];
type Writable<F> = F extends { readonly smooth: true; readonly value: infer Value } ? Value : ValueOf<F, EitherSide>;

/** The entity as a step has it: the predicted fields can be written, and the others read. */
export type Stepped<C extends Control> = { readonly id: number } & {
  -readonly [Name in keyof FieldsOf<C> as Name extends PredictedName<C> ? Name : never]: Writable<FieldsOf<C>[Name]>;
} & {
  readonly [Name in keyof FieldsOf<C> as Name extends PredictedName<C> ? never : Name]:
    | ValueOf<FieldsOf<C>[Name], EitherSide>
    | (FieldsOf<C>[Name] extends Conditional ? undefined : never);
};

/** The predicted fields, to be read. */
export type PredictedState<C extends Control> = {
  readonly [Name in keyof FieldsOf<C> as Name extends PredictedName<C> ? Name : never]: ValueOf<
    FieldsOf<C>[Name],
    EitherSide
  >;
};

/** An input as a step gets it. */
export type StepInput<C extends Control> = Values<C["input"], EitherSide>;
/** An input as it is given: fields that have a default may be left out. */
export type GivenInput<C extends Control> = Inputs<C["input"], EitherSide>;

export interface Moment {
  /** The server time of this step, as both sides reckon it. It trails `server.time` briefly after a late input. */
  readonly time: number;
  /** True when a client takes a step again after a correction. Play no sounds or effects then. */
  readonly replay: boolean;
  /** True when the server has made the input up, since the client's is missing. */
  readonly idle: boolean;
}

/** Moves an entity by one tick. Both sides run it. */
export type Step<C extends Control> = (
  entity: Stepped<C>,
  input: StepInput<C>,
  seconds: number,
  moment: Moment,
) => void;

export type UntypedStep = (entity: object, input: FieldValues, seconds: number, moment: Moment) => void;

export interface InputPacket {
  readonly term: number;
  readonly first: number;
  readonly inputs: readonly FieldValues[];
}

export interface Report {
  readonly term: number;
  readonly entity: { readonly id: number; readonly alive: boolean } | undefined;
  readonly tick: number;
  readonly tickRate: number;
  /** What the tick did: took an input, waited for one, or stepped without one. */
  readonly action: "took" | "waited" | "idled";
  readonly applied: number;
  readonly received: number;
  /** The inputs left in the buffer. */
  readonly buffered: number;
  /** Differs after each teleport. */
  readonly teleports: number;
  readonly timetable: Timetable;
  readonly state: FieldValues;
}

/** One way of steering an entity type: its input, and the fields that the input moves. */
export class Control<D extends EntityDefinition = EntityDefinition, Input = unknown, Name extends string = string> {
  readonly entity: D;
  readonly input: Input;
  readonly predicts: readonly Name[];
  /** @internal */
  readonly inputs: CommandDefinition<object>;
  /** @internal */
  readonly report: EventDefinition<object>;
  /** @internal */
  readonly end: EventDefinition<{ term: Field<number> }>;

  /** @internal */
  constructor(entity: D, { input, predicts }: ControlOptions<Input, Name>) {
    this.entity = entity;
    this.input = input;
    this.predicts = predicts;
    const inputField = struct(input as object);
    if (inputField.holdsEntities || inputField.holdsCollections) {
      throw new TypeError("control: an input cannot hold references or collections; send those in a command");
    }
    const count = t.int({ min: 0 });
    const inputs = command(
      {
        term: count,
        first: t.int({ min: 1, max: LAST_FIRST_NUMBER }),
        inputs: t.list(inputField, { maxLength: MOST_REPEATED }),
      },
      { reliable: false, maxPerSecond: MOST_PACKETS_PER_SECOND },
    );
    // Inputs are numbered, so two servers can be sent the same ones.
    this.inputs = Object.assign({ isRepeatable: true }, inputs);
    this.report = reportEvent(
      entity,
      Object.fromEntries(predicts.map((name) => [name, exactField(predictable(entity, name))])),
    );
    this.end = event({ term: count });
  }

  /** @internal */
  definitions(name: string): GameDefinitions {
    return {
      commands: { [`${name}Inputs`]: this.inputs },
      events: { [`${name}Report`]: this.report, [`${name}End`]: this.end },
    };
  }
}

function predictable(entity: EntityDefinition, name: string): Field {
  const fields = entity.fields as Record<string, Field>;
  const path = `control: ${show(name)} cannot be predicted`;
  if (!Object.hasOwn(fields, name)) throw new TypeError(`${path}; the fields are ${Object.keys(fields).join(", ")}`);
  const field = fields[name];
  if (field.holdsEntities || field.holdsCollections) {
    throw new TypeError(`${path}, as it holds references or collections; predict plain values and structs`);
  }
  if (field.condition.audience === "server only") {
    throw new TypeError(`${path}, as it is serverOnly(); use predictingOnly() to keep it from other clients`);
  }
  return field;
}

/** Defines how an entity type is steered. Give the result to `defineGame` through `predicted`. */
export function control<
  D extends EntityDefinition,
  Input extends object,
  const Name extends keyof D["fields"] & string,
>(entity: D, options: ControlOptions<Input, Name>): Control<D, Input, Name> {
  return new Control(entity, options);
}
