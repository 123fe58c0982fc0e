import { expect, test } from "vitest";
import { defineGame, stream, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { beginStep, CHUNK, CLOSED, CREDIT, END, encodeOutcome, OPEN, REPAIR } from "../src/streams/wire.ts";

// Listed in name order, which is their order on the wire.
const Down = stream("blob");
const Flood = stream("blob", { from: "client", maxBytes: 1e9 });
const Votes = stream({ n: t.int({ min: 0, max: 200 }) }, { from: "client", maxBytes: 3000 });
const game = defineGame({ streams: { Down, Flood, Votes } });
const [DOWN, FLOOD, VOTES] = [0, 1, 2];

function message(step, id, write = (_writer) => {}) {
  const writer = beginStep(step, id);
  write(writer);
  return writer.view().slice();
}

const open = (id, type, total = -1) =>
  message(OPEN, id, (writer) => {
    writer.writeSmall(type);
    writer.writeFloat64(total);
  });
const chunk = (records, length, byte = 0) =>
  message(CHUNK, 0, (writer) => {
    writer.writeSmall(records);
    writer.writeBytes(new Uint8Array(length).fill(byte));
  });
const ending = (step, outcome) => encodeOutcome(step, 0, outcome).slice();
const times = (count, bytes) => new Array(count).fill(bytes);

test.each([
  ["opens one of the server's streams", [open(0, DOWN)], "malformed", "may not send"],
  ["opens a stream that is not defined", [open(0, 9)], "malformed", "may not send"],
  ["opens one stream twice", [open(0, VOTES), open(0, VOTES)], "malformed", "may not send"],
  ["claims a total that is no number", [open(0, VOTES, Number.NaN)], "malformed", "total is out of range"],
  ["opens more than maxOpen", [0, 1, 2].map((id) => open(id, VOTES)), "limit", "over 2 streams"],
  ["sends more than maxBytes", [open(0, VOTES), ...times(2, chunk(2000, 2000))], "limit", "limit of 3000 bytes"],
  ["ignores the window", [open(0, FLOOD), ...times(4200, chunk(0, 1))], "malformed", "beyond the window"],
  ["sends a chunk that is too long", [open(0, FLOOD), chunk(0, 5000)], "malformed", "longer than the limit"],
  ["claims more records than bytes", [open(0, VOTES), chunk(9, 8)], "malformed", "wrong number of records"],
  ["sends a value out of range", [open(0, VOTES), chunk(1, 1, 255)], "malformed", "Bad record: Votes: n"],
  ["adds to no stream", [chunk(1, 1)], "malformed", "not open"],
  ["adds to a stream after its end", [open(0, FLOOD), ending(END, "done"), chunk(0, 1)], "malformed", "not open"],
  ["credits too much", [message(CREDIT, 0, (writer) => writer.writeSmall(9999))], "malformed", "never sent"],
  ["finishes a stream early", [ending(CLOSED, "done")], "malformed", "has not ended"],
  ["asks to repair what is no set", [message(REPAIR, 0)], "malformed", "unknown kind"],
])("a client that %s is closed, and none of it reaches the game", async (_, messages, code, text) => {
  const net = simulate(game);
  const [client, bystander] = [net.join(), net.join()];
  net.settle();
  const records = [];
  net.server.onStream(Votes, { record: (record) => records.push(record) });
  const download = net.peerOf(client).stream(Down, new Uint8Array(2e6));
  for (const bytes of messages) client.lifecycle.session.link.send(bytes, true);
  net.run(3);
  expect(client.closeReason).toMatchObject({ code, message: expect.stringContaining(text) });
  expect([records, await download.finished, bystander.connected]).toEqual([[], "disconnected", true]);
});
