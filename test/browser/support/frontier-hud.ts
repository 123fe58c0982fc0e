export const textsOf = (page, selector) => page.locator(selector).allTextContents();
export const menuOf = async (page) =>
  (await page.locator("#menu li, #menu .status").allInnerTexts()).map((text) => text.trim().replaceAll("\n", " "));
/** What is in the bag beside the axe that everyone starts with. */
export const bagOf = (page) => textsOf(page, ".slot:not(:first-child) :is(.label, .amount)");
export const questBarOf = (page) => page.evaluate(() => window.questBar.at(-1));

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
