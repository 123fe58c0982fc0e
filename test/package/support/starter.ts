import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { connect } from "wildwire";
import { Gem, game, Player } from "../../../templates/common/src/shared/game.ts";
import { distance } from "../../../templates/common/src/shared/movement.ts";
import { eventually, launchChromium, screenshot } from "../../browser/support/chromium.ts";
import { startProgram } from "../../browser/support/program.ts";
import { USER_ENV } from "./folder.ts";

/** Runs one of a new project's scripts on a free loopback port, and opens its page. */
export async function openStarter(project, args) {
  const program = await startProgram("npm", args, { cwd: project.path, env: { ...USER_ENV, PORT: "0" } });
  const browser = await launchChromium();
  const page = await browser.open(`${program.url}?name=<i>Ada`, () => {});
  const names = () => page.$$eval("#scores li", (rows) => rows.map((row) => row.firstChild.textContent).sort());
  await eventually(names).toEqual(["<i>Ada", "Bot 1", "Bot 2"]);

  /** Steers by the keyboard, from what a second client sees. */
  async function collectGem(picture) {
    const guide = await connect(game, `${program.url}play`, { name: "Guide" });
    onTestFinished(() => guide.close());
    await eventually(() => guide.count(Player)).toBe(4);
    const ada = guide.query(Player).find(({ name }) => name === "<i>Ada");
    const start = { ...ada.position };
    async function steer() {
      const [gem] = guide
        .query(Gem)
        .sort((a, b) => distance(a.position, ada.position) - distance(b.position, ada.position));
      const [x, y] = [gem.position.x - ada.position.x, gem.position.y - ada.position.y];
      for (const [key, metres] of Object.entries({ KeyD: x, KeyA: -x, KeyS: y, KeyW: -y }))
        await (metres > 0.4 ? page.keyboard.down(key) : page.keyboard.up(key));
      return distance(start, ada.position) > 2 && Number(await page.textContent("#scores .own b")) > 0;
    }
    await eventually(steer).toBe(true);
    const image = await screenshot(page, picture);
    expect(await shareOfGrass(page, image)).toBeGreaterThan(0.1);
  }

  async function edit(file, from, to) {
    const path = join(project.path, file);
    const text = await readFile(path, "utf8");
    expect(text).toContain(from);
    await writeFile(path, text.replace(from, to));
  }

  return { ...program, page, errors: browser.errors, names, collectGem, edit };
}

function shareOfGrass(page, png) {
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
    const pen = new OffscreenCanvas(50, 50).getContext("2d");
    pen.drawImage(image, 0, 0, 50, 50);
    const { data } = pen.getImageData(0, 0, 50, 50);
    return data.filter((green, i) => i % 4 === 1 && green > data[i - 1] + 30 && green > data[i + 1] + 30).length / 2500;
  }, png.toString("base64"));
}
