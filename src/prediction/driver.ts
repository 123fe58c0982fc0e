import type { EntityNames } from "../server/clients/peers.ts";
import type { Entity } from "../server/entity.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Control, GivenInput, InputPacket, Report, Step, UntypedStep } from "./control.ts";
import type { FieldValues } from "./exact-fields.ts";
import { InputBuffer } from "./input-buffer.ts";
import { InputFormat } from "./input-format.ts";
import { ReportPacker } from "./report-packer.ts";
import { type PackedSeat, packSeat, type Seat, teleportMarkOf, unpackSeat } from "./seat.ts";
import { revised, steadyTimetable, tickOf } from "./timetable.ts";

/** Each peer's newest term, among all controls: a peer steers one entity at a time. */
const newestTerms = new WeakMap<Peer, { readonly term: number; end(): void }>();

type Packed = { readonly newestTerm: number; readonly tick: number; readonly seat: PackedSeat | undefined };

/** The server's side of a control: it steps each controlled entity once a tick. */
export class Driver<C extends Control> {
  private readonly server: Server;
  private readonly control: C;
  private readonly move: UntypedStep;
  private readonly format: InputFormat;
  private readonly packer: ReportPacker;
  private readonly seats = new Map<Peer, Seat>();

  /** @internal */
  constructor(server: Server, control: C, step: Step<C>) {
    this.server = server;
    this.control = control;
    this.packer = new ReportPacker(control.report);
    this.move = step as UntypedStep;
    this.format = new InputFormat(control.input, server.game.outline(control.entity).name);
    server.onCommand(control.inputs, (peer, packet) => this.receive(peer, packet as InputPacket));
    server.onTick(() => this.tick());
    server.clients.luggage.set(server.game.typeOf(control.inputs, "command").name, {
      pack: (peer, names) => this.pack(peer, names),
      unpack: (peer, packed, names) => this.unpack(peer, packed as Packed, names),
    });
  }

  /** Makes `peer` the entity's `net.controller`. The peer loses what it controlled, and so does the last controller. */
  give(peer: Peer, entity: Entity<C["entity"]>): void {
    const given = this.checked(entity, "give");
    if (this.entityOf(peer) === entity) return;
    // This throws for a peer that has left or an entity that has despawned, so it comes before anything is ended.
    given.net.controller = peer;
    const newest = newestTerms.get(peer);
    newest?.end();
    // The term that ended may have been for this same entity.
    given.net.controller = peer;
    const term = (newest?.term ?? 0) + 1;
    newestTerms.set(peer, { term, end: () => this.release(peer) });
    this.seats.set(peer, {
      term,
      entity: given,
      buffer: new InputBuffer(this.server.settings.tickRate),
      lastInput: this.format.neutral,
      timetable: steadyTimetable(this.server.tick),
      teleportMark: teleportMarkOf(given),
      teleports: 0,
    });
  }

  /** Ends the peer's control, if it has any through this driver. Nothing steps the entity after that. */
  release(peer: Peer): void {
    const seat = this.seats.get(peer);
    if (seat === undefined) return;
    this.seats.delete(peer);
    peer.stepTime = undefined;
    if (seat.entity.alive && seat.entity.net.controller === peer) seat.entity.net.controller = undefined;
    peer.send(this.control.end, { term: seat.term });
  }

  entityOf(peer: Peer): Entity<C["entity"]> | undefined {
    return this.seatOf(peer)?.entity as never;
  }

  /** How much of the peer's input is waiting for later ticks. */
  bufferSeconds(peer: Peer): number {
    return (this.seatOf(peer)?.buffer.length ?? 0) / this.server.settings.tickRate;
  }

  /** Takes one step with an input of the server's own, as for AI. Call it once a tick. */
  step(entity: Entity<C["entity"]>, input: GivenInput<C>): void {
    const stepped = this.checked(entity, "step");
    const { controller } = stepped.net;
    if (controller !== undefined && this.entityOf(controller) === entity) {
      throw new Error(`step: ${controller.name} controls this entity; release(peer) first`);
    }
    this.run(stepped, this.format.accept(input), this.server.tick, false);
  }

  /** The seat goes without a word to the client, whose control does not end. */
  private pack(peer: Peer, names: EntityNames): Packed {
    const seat = this.seatOf(peer);
    this.seats.delete(peer);
    return {
      newestTerm: newestTerms.get(peer)?.term ?? 0,
      tick: this.server.tick,
      seat: seat && packSeat(seat, this.format, names),
    };
  }

  private unpack(peer: Peer, { newestTerm, tick, seat }: Packed, names: EntityNames): void {
    if (seat !== undefined || !newestTerms.has(peer))
      newestTerms.set(peer, { term: newestTerm, end: () => this.release(peer) });
    if (seat === undefined) return;
    const entity = names.find(seat.entity);
    if (entity === undefined) {
      peer.send(this.control.end, { term: seat.term });
      return;
    }
    entity.net.controller = peer;
    const unpacked = unpackSeat(seat, entity, this.format, this.server.settings.tickRate);
    unpacked.buffer.noteAbsence(tick, this.server.tick, this.server.ticksBehind());
    this.seats.set(peer, unpacked);
  }

  private receive(peer: Peer, packet: InputPacket): void {
    const seat = this.seats.get(peer);
    if (seat?.term === packet.term) seat.buffer.add(packet, this.server.ticksBehind());
  }

  private tick(): void {
    const errors: unknown[] = [];
    // A copy, so that a step that moves control cannot earn a second step.
    for (const [peer, seat] of [...this.seats]) {
      // One entity's step throwing must not stop the others.
      try {
        if (seat.buffer.isMakingUp(this.server.tick)) this.makeUp(peer, seat);
        else if (this.seatOf(peer) === seat) this.advance(seat, this.server.tick);
      } catch (error) {
        errors.push(error);
      }
      if (this.seatOf(peer) === seat) this.report(peer, seat);
      else if (this.seats.get(peer) === seat) this.release(peer);
    }
    if (errors.length > 0) throw errors[0];
  }

  /** The client has taken the steps that a handoff left out, and would otherwise be pulled back. Their inputs may come late. */
  private makeUp(peer: Peer, seat: Seat): void {
    const { buffer } = seat;
    const { tick } = this.server;
    let next = tick - buffer.missedTicks;
    while (next <= tick && buffer.length > 0 && this.seatOf(peer) === seat) this.advance(seat, next++);
    buffer.noteMadeUp(next, tick);
  }

  private advance(seat: Seat, tick: number): void {
    const { buffer } = seat;
    const { settings } = this.server;
    const expected = buffer.action === "idled" ? undefined : buffer.applied + 1;
    const input = buffer.take();
    if (buffer.action === "waited") return;
    // After idling or dropped inputs the client has no agreed times to keep to.
    seat.timetable =
      buffer.applied === expected
        ? revised(seat.timetable, buffer.applied, tick, settings.tickRate)
        : steadyTimetable(tick - buffer.applied);
    seat.lastInput = input ?? this.format.released(seat.lastInput);
    this.run(seat.entity, seat.lastInput, tickOf(seat.timetable, buffer.applied), input === undefined);
  }

  private run(entity: Entity, input: FieldValues, tick: number, idle: boolean): void {
    const { tickRate } = this.server.settings;
    this.move(entity, input, 1 / tickRate, { time: tick / tickRate, replay: false, idle });
  }

  private report(peer: Peer, seat: Seat): void {
    const { term, entity, buffer } = seat;
    const mark = teleportMarkOf(entity);
    if (mark !== seat.teleportMark) seat.teleports = (seat.teleports + 1) & 255;
    seat.teleportMark = mark;
    peer.stepTime = tickOf(seat.timetable, buffer.applied) / this.server.settings.tickRate;
    if (peer.away) return;
    const report: Report = {
      term,
      entity,
      tick: this.server.tick,
      tickRate: this.server.settings.tickRate,
      action: buffer.action,
      applied: buffer.applied,
      received: buffer.received,
      buffered: buffer.length,
      teleports: seat.teleports,
      timetable: seat.timetable,
      state: Object.fromEntries(this.control.predicts.map((name) => [name, Reflect.get(entity, name)])),
    };
    peer.send(this.control.report, this.packer.pack(seat, report));
  }

  /** A seat is lost by leaving, by despawning, and by the entity getting another controller. */
  private seatOf(peer: Peer): Seat | undefined {
    const seat = this.seats.get(peer);
    return peer.connected && seat?.entity.alive && seat.entity.net.controller === peer ? seat : undefined;
  }

  private checked(entity: unknown, method: string): Entity {
    const { name } = this.server.game.typeOf(this.control.entity, "entity");
    if ((entity as Entity | undefined)?.is?.(this.control.entity)) return entity as Entity;
    throw new TypeError(`${method}: this control is for entities of type ${name}`);
  }
}

/** Runs a control on the server. Its steps are taken in an `onTick` hook that this call adds. */
export function drive<C extends Control, Data>(server: Server<Data>, control: C, step: NoInfer<Step<C>>): Driver<C> {
  return new Driver(server as Server, control, step);
}
