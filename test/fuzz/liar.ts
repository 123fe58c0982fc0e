// A client that writes its own packets. Each has a few habits, drawn at random, and is otherwise honest: one that broke
// every rule would be closed at its first packet.

import { BitWriter } from "../../src/core/bit-stream.ts";
import { CloseReason, connectionLost, encodeGoodbye } from "../../src/link/goodbye.ts";
import { HAS_FENCE, HAS_GAPS, HAS_MESSAGES, WANTS_ACK } from "../../src/link/header.ts";
import { BULK_LANE, END, FIRST_LANE, GAMEPLAY_LANE, UNRELIABLE } from "../../src/link/messages.ts";
import { LaneSender } from "../../src/link/reliable-lane.ts";
import { encodeDelay, encodeHello, encodePayload, encodeReady, FIRST_COMMAND } from "../../src/protocol/messages.ts";
import * as wire from "../../src/streams/wire.ts";
import { below, mutate, noise } from "./mutate.ts";
import * as zoo from "./zoo.ts";

export const HABITS = [
  "mutates packets",
  "mutates messages",
  "false acks",
  "no acks",
  "false numbers",
  "replays",
  "reorders",
  "floods",
  "bad references",
  "false inputs",
  "false streams",
  "false credit",
  "false resumes",
  "false greetings",
  "false goodbyes",
];
const ROOM_BYTES = 1000;
const NO_LANE = -1;
/** References are given as ids, which need not be of any entity. */
const ANY_ID = { idOf: ({ id }) => id };

export class Liar {
  habits = new Set();
  lanes = [new LaneSender(Infinity), new LaneSender(Infinity)];
  unreliable = [];
  history = [];
  held = [];
  number = 0;
  heard = 0;
  nextInput = 1;
  nextStream = 0;

  constructor(server, random, count) {
    Object.assign(this, { server, random, count });
    do this.habits.add(random.pick(HABITS));
    while (random.chance(0.6));
    this.isResumable = random.chance(0.6);
    const admission = this.isResumable ? { isRejoin: false } : undefined;
    this.connection = server.admit(this.transport(this.isResumable || random.chance(0.3)), { name: "Liar" }, admission);
    this.endpoint = this.connection;
    const hash = this.lies("false greetings", 0.2) ? 1 : zoo.zoo.hash;
    if (!this.lies("false greetings", 0.2)) this.say(encodeHello(hash, random.chance(0.2)));
  }

  get closeReason() {
    return this.connection.link.closeReason;
  }

  /** It reads no packet, but counts those that have a number. */
  transport(ordered) {
    const send = (packet) => {
      if (packet[0] < 0xfd && !this.isResuming) this.heard++;
    };
    return { ordered, bufferedBytes: 0, send, close() {} };
  }

  lies(habit, chance) {
    const does = this.habits.has(habit) && this.random.chance(chance);
    if (does) this.count(habit);
    return does;
  }

  /** A number at which limits tend to be. */
  extreme(bits) {
    const { random } = this;
    const value = random.pick([0, 1, 2, 2 ** below(random, bits + 1) - below(random, 2), below(random, 2 ** bits)]);
    return value % 2 ** bits;
  }

  tick(nowMs) {
    const { random } = this;
    const isFlooding = this.lies("floods", 0.1);
    const acts = [this.command, this.command, this.steer, this.upload, this.answerStream, this.aside];
    // An honest client waits for its welcome, which is a few ticks away.
    const act = this.heard > 4 || this.lies("false greetings", 0.3) ? random.pick(acts) : () => {};
    for (let left = isFlooding ? 2 ** below(random, 9) : 1; left > 0; left--) act.call(this);
    if (this.isResumable) this.changeTransport(nowMs);
    do this.deliver(this.packet(), nowMs);
    while (this.unreliable.length > 0 || this.lanes.some((lane) => lane.hasSegmentToSend));
    if (this.lies("false goodbyes", 0.03)) {
      const code = random.pick(["kicked", "shutdown", "restart", "replaced", "anything\n"]);
      this.deliver(encodeGoodbye(new CloseReason(code, "\u001b[2J")), nowMs);
    }
  }

  say(message, lane = GAMEPLAY_LANE) {
    const bytes = this.lies("mutates messages", 0.25) ? mutate(message, this.random, this.history) : message.slice();
    for (let copies = this.lies("floods", 0.02) ? 2 ** below(this.random, 12) : 1; copies > 0; copies--) {
      if (lane === NO_LANE) this.unreliable.push(bytes.subarray(0, ROOM_BYTES));
      else this.lanes[lane].push(bytes);
    }
  }

  send(definition, payload) {
    const type = zoo.zoo.typeOf(definition, definition.kind);
    const isReliable = type.reliable !== this.lies("reorders", 0.2);
    this.say(encodePayload(FIRST_COMMAND, type, payload, ANY_ID), isReliable ? GAMEPLAY_LANE : NO_LANE);
  }

  command() {
    const { random, server } = this;
    const definition = random.pick([zoo.Dress, zoo.Wave, zoo.Trade, zoo.Ponder, zoo.Aim]);
    const pets = [random.pick(server.query(zoo.Animal))];
    if (this.lies("bad references", 0.8)) {
      const { id } = random.pick([...server.query(zoo.Vault), ...server.query(zoo.Keeper), server.state(zoo.Weather)]);
      pets.push({ id: id ?? 2 ** 22 }, { id: pets[0].id + random.pick([32, 64, 2 ** 22, this.extreme(30)]) });
    }
    const shownTime = this.lies("false inputs", 0.5) ? random.between(-1, 1) * 10 ** below(random, 308) : server.time;
    if (definition === zoo.Aim) this.send(definition, { shownTime });
    else this.send(definition, definition === zoo.Ponder ? {} : { ...zoo.anyValues(random), pets });
  }

  steer() {
    const isFalse = this.lies("false inputs", 0.7);
    const inputs = Array.from({ length: isFalse ? below(this.random, 17) : 1 }, () => ({ x: 1 }));
    if (isFalse && this.random.chance(0.2)) this.nextInput = 1 + this.extreme(30);
    this.send(zoo.Walk.inputs, { term: isFalse ? this.extreme(2) : 1, first: this.nextInput, inputs });
    this.nextInput += inputs.length;
  }

  upload() {
    const { random } = this;
    const or = (honest, lie) => (this.lies("false streams", 0.1) ? lie : honest);
    const type = zoo.zoo.typeOf(random.pick([zoo.Diary, zoo.Photo]), "stream");
    const id = this.nextStream++;
    const step = (kind, write) => {
      const writer = wire.beginStep(or(kind, below(random, 8)), or(id, this.extreme(32)));
      write(writer);
      if (or(true, false)) this.say(writer.view(), or(BULK_LANE, GAMEPLAY_LANE));
    };
    step(wire.OPEN, (writer) => {
      writer.writeSmall(or(type.index, this.extreme(4)));
      writer.writeFloat64(or(-1, random.pick([Number.NaN, -2, 0.5, 2 ** 53, 2 ** 40])));
    });
    for (let chunks = or(1, this.extreme(6)); chunks > 0; chunks--) {
      const { record } = type.definition;
      const contents = new BitWriter();
      record?.write(contents, record.accept(zoo.anyValues(random), "", ANY_ID));
      step(wire.CHUNK, (writer) => {
        writer.writeSmall(or(record ? 1 : 0, this.extreme(32)));
        writer.writeBytes(record ? contents.view() : noise(random, or(2048, this.extreme(12))));
      });
    }
    step(wire.END, (writer) => writer.write(or(0, below(random, 4)), 2));
  }

  /** It looks at the server's end to learn what an honest client would have read. */
  answerStream() {
    const stream = this.random.pick([...(this.connection.viewer?.streams?.outgoing.values() ?? [])]);
    if (stream === undefined || !this.lies("false credit", 0.8)) return;
    const step = this.random.pick([wire.CREDIT, wire.CREDIT, wire.REPAIR, wire.CLOSED]);
    const writer = wire.beginStep(step, stream.id);
    if (step === wire.CREDIT) writer.writeSmall(this.random.chance(0.9) ? below(this.random, 2) : this.extreme(32));
    else if (step === wire.REPAIR) writer.writeSized(this.extreme(2));
    else writer.write(below(this.random, 4), 2);
    this.say(writer.view());
  }

  aside() {
    if (this.lies("false greetings", 0.1)) this.say(encodeHello(zoo.zoo.hash));
    else this.say(this.random.pick([encodeReady, encodeDelay])(this.lies("false inputs", 1) ? this.extreme(16) : 100));
  }

  changeTransport(nowMs) {
    const { connection, random } = this;
    if (random.chance(0.05)) {
      this.endpoint = connection.addDatagrams(this.transport(false));
      this.count("moves to datagrams");
    }
    if (this.endpoint !== connection) this.endpoint.receive(Uint8Array.of(0xfd), nowMs);
    if (!this.lies("false resumes", 0.15)) return;
    if (random.chance(0.3)) {
      connection.disconnect(connectionLost());
    } else if (connection.prepareToResume() === "resume") {
      this.isResuming = true;
      connection.resume(this.transport(true));
      this.isResuming = false;
      this.endpoint = connection;
    }
  }

  packet() {
    const { random } = this;
    const writer = new BitWriter();
    const isFalse = this.lies("false acks", 0.6);
    const fence = this.lies("false numbers", 0.05) ? this.extreme(16) : undefined;
    if (this.lies("false numbers", 0.05)) this.number += random.pick([-1, 1, 33, this.extreme(16)]);
    if (!this.lies("no acks", 0.97)) this.acked = this.heard - 1;
    const behind = random.chance(0.98) ? below(random, 4) : this.extreme(16);
    writer.write(HAS_MESSAGES | WANTS_ACK | (isFalse ? HAS_GAPS : 0) | (fence === undefined ? 0 : HAS_FENCE), 8);
    writer.write(this.number++ & 0xffff, 16);
    writer.write(((this.acked ?? -1) - (isFalse ? behind : 0)) & 0xffff, 16);
    writer.write(isFalse ? this.extreme(8) : 0, 8);
    if (isFalse) writer.write(this.extreme(32), 32);
    if (fence !== undefined) writer.write(fence, 16);
    const room = () => ROOM_BYTES - Math.ceil(writer.length / 8);
    for (const [i, lane] of this.lanes.entries()) {
      const segment = lane.next(room());
      if (segment === undefined) continue;
      lane.resolve(segment, true);
      writer.write(FIRST_LANE + i, 2);
      writer.write((segment.number + (this.lies("false numbers", 0.05) ? this.extreme(16) : 0)) & 0xffff, 16);
      writer.writeBytes(segment.bytes);
    }
    while (this.unreliable.length > 0 && (this.unreliable[0].length < room() || writer.length < 200)) {
      writer.write(UNRELIABLE, 2);
      writer.writeBytes(this.unreliable.shift());
    }
    writer.write(END, 2);
    return writer.view();
  }

  deliver(packet, nowMs) {
    const { random, history, held } = this;
    history.push(packet);
    held.push(this.lies("mutates packets", 0.1) ? mutate(packet, random, history) : packet);
    if (this.lies("replays", 0.2)) held.push(random.pick(history));
    if (this.lies("reorders", 0.3)) return;
    for (const bytes of held.splice(0).reverse()) {
      this.endpoint.receive(bytes, nowMs);
      this.count("packets");
    }
  }
}
