// After a change to the wire format, `npx vitest run test/protocol -u` rewrites the hex in docs/protocol.md.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { command, defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";

const DOC = "../docs/protocol.md";
const doc = readFileSync(new URL(DOC, import.meta.url), "utf8");
/** A block's first line names a packet and gives its bytes. Each later line is a coding, a value and a remark. */
const BLOCK = /^```text\n(server|client) packet (\d+): ([\da-f ]*)\n([^`]*)```$/gm;

const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");

function playScene() {
  const Ball = entity({ lit: t.bool(), position: t.position2d({ min: 0, max: 100, precision: 0.1 }) });
  const Kick = command({ power: t.int({ min: 1, max: 8 }) });
  const net = simulate(defineGame({ entities: { Ball }, commands: { Kick } }), { ordered: true });
  const client = net.join({ at: [50, 50] });
  const { toClient, toServer } = net.record(client);
  const ball = net.server.spawn(Ball, { position: { x: 50, y: 20 } });
  net.step();
  for (let tick = 2; tick <= 4; tick++) {
    ball.position.x += 0.3;
    ball.lit = tick === 4;
    net.step();
  }
  client.send(Kick, { power: 5 });
  net.server.despawn(ball);
  net.step();
  net.peerOf(client).kick("Bye");
  return { server: toClient, client: toServer };
}

// The codings as the page describes them, written apart from the library's own.
const fixed = (value, count) => Array.from({ length: count }, (_, i) => Number((BigInt(value) >> BigInt(i)) & 1n));
const ofBytes = (bytes) => [...bytes].flatMap((byte) => fixed(byte, 8));
const lengthOf = (value) => value.toString(2).length;
const CODINGS = {
  sized: (value) => [...fixed(lengthOf(+value) - 1, 5), ...fixed(value, lengthOf(+value))],
  small(value) {
    const n = lengthOf(+value + 1) - 1;
    return value > 254 ? [...fixed(0, 8), ...CODINGS.sized(value)] : [...fixed(0, n), 1, ...fixed(+value + 1, n)];
  },
  f64: (value) => ofBytes(new Uint8Array(Float64Array.of(value).buffer)),
  text: (value) => [...CODINGS.small(value.length), ...ofBytes(Buffer.from(value))],
  pad: (_, position) => fixed(0, -position & 7),
};

function assemble(lines) {
  const bits = [];
  for (const [coding, value] of lines
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/ +/))) {
    bits.push(...(CODINGS[coding]?.(value, bits.length) ?? fixed(value, Number(coding.slice(1)))));
  }
  const bytes = new Uint8Array(Math.ceil(bits.length / 8));
  for (const [i, bit] of bits.entries()) bytes[i >> 3] |= bit << (i & 7);
  return bytes;
}

test("the documented packets are the ones that the scene sends", async () => {
  const packets = playScene();
  const current = doc.replace(BLOCK, (block, side, number, bytes) =>
    block.replace(`: ${bytes}\n`, `: ${hex(packets[side][number])}\n`),
  );
  await expect(current).toMatchFileSnapshot(DOC);
});

test("each documented packet is made of the fields listed under it", () => {
  const blocks = [...doc.matchAll(BLOCK)];
  expect(blocks).toHaveLength(doc.match(/^(server|client) packet /gm).length);
  for (const [, side, number, bytes, lines] of blocks)
    expect(hex(assemble(lines)), `${side} packet ${number}`).toBe(bytes);
});
