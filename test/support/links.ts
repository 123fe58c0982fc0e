// The three kinds of network that behaviour is checked on.

export const PERFECT = {};
export const ROUGH_DATAGRAMS = { roundTripMs: 80, jitterMs: 20, loss: 0.2, duplication: 0.1, reordering: 0.1 };
const LOSSY_STREAM = { ordered: true, roundTripMs: 80, jitterMs: 20, loss: 0.05 };

export const LINKS = [
  ["a perfect link", PERFECT],
  ["datagrams with loss, duplication and reordering", ROUGH_DATAGRAMS],
  ["a lossy ordered link", LOSSY_STREAM],
];
