import { eventually } from "./chromium.ts";

/** Runs in the page. Keeps the text that hello drew in its last frame. */
function recordDrawing() {
  const pen = CanvasRenderingContext2D.prototype;
  const { reset, fillText } = pen;
  window.drawn = [];
  pen.reset = function () {
    window.drawn = [];
    reset.call(this);
  };
  pen.fillText = function (text, x, y) {
    window.drawn.push({ text, x, y, color: this.fillStyle });
    fillText.call(this, text, x, y);
  };
}

const COLORS = { coin: "#ffd700", self: "#00ff7f", rival: "#ff6347" };

export async function openHello(browser, url) {
  const page = await browser.open(url, recordDrawing);
  const drawn = async (kind) => (await page.evaluate(() => window.drawn)).filter(({ color }) => color === COLORS[kind]);
  const scores = async (kind) => (await drawn(kind)).map(({ text }) => Number(/\d+/.exec(text)));
  await eventually(() => drawn("self")).toHaveLength(1);

  /** Clicks on coins until the score has gone up. Any one of them can be taken by a rival first. */
  async function collectCoin() {
    const [before] = await scores("self");
    await eventually(async () => {
      const [{ x, y }] = await drawn("coin");
      await page.locator("canvas").click({ position: { x: Math.min(x, 799), y: Math.min(y, 599) } });
      return (await scores("self"))[0];
    }).toBeGreaterThan(before);
  }
  return { page, drawn, scores, collectCoin };
}
