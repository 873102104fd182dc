import axe from 'axe-core';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import type { Api } from '../support/api.js';
import { cleanUp, install, type Installation, type Server, type SettingsOfTest } from '../support/hookwright.js';
import { launchChromium, untilShown } from './chromium.js';

/** A server and a browser for one spec file. A test fails if a page logs an error or asks another host for anything. */
export class Rig {
  installation!: Installation;
  server!: Server;
  api!: Api;
  private browser!: Browser;
  private problems: string[] = [];
  private expected: RegExp[] = [];

  constructor(settings: () => Promise<SettingsOfTest> = async () => ({})) {
    beforeAll(async () => {
      [this.installation, this.browser] = await Promise.all([install(), launchChromium()]);
      this.server = await this.installation.serve(await settings());
      this.api = this.server.api;
    });
    afterEach(async () => {
      await Promise.all(this.browser.contexts().map((context) => context.close()));
      const unexpected = this.problems.filter((problem) => !this.expected.some((pattern) => pattern.test(problem)));
      [this.problems, this.expected] = [[], []];
      expect(unexpected).toEqual([]);
    });
    afterAll(async () => {
      await this.browser?.close();
      await cleanUp();
    });
  }

  /** For a test that provokes an error: the browser itself logs each refused request. */
  expectError(pattern: RegExp) {
    this.expected.push(pattern);
  }

  /** A tab of a browser that has never been here. */
  async newPage(options: BrowserContextOptions = {}) {
    const context = await this.browser.newContext({
      baseURL: this.server.url,
      viewport: { width: 1360, height: 900 },
      locale: 'en-GB',
      reducedMotion: 'reduce',
      permissions: ['clipboard-read', 'clipboard-write'],
      ...options,
    });
    context.setDefaultTimeout(20_000);
    // Breaches of the content security policy are among these.
    context.on(
      'console',
      (message) => message.type() === 'error' && this.problems.push(`${message.text()} ${message.location().url}`),
    );
    context.on('weberror', (error) => this.problems.push(String(error.error())));
    context.on('request', (request) => {
      if (!/^(data:|(blob:)?http:\/\/127\.0\.0\.1:)/.test(request.url()))
        this.problems.push(`Asked for ${request.url()}`);
    });
    return context.newPage();
  }

  async open(path: string, { key }: { key: string } = this.api, options?: BrowserContextOptions) {
    const page = await this.newPage(options);
    await page.goto(`${path}#key=${key}`);
    await untilShown(page);
    return page;
  }
}

export const button = (page: Pick<Page, 'getByRole'>, name: string) => page.getByRole('button', { name, exact: true });
export const link = (page: Pick<Page, 'getByRole'>, name: string) => page.getByRole('link', { name, exact: true });
export const block = (page: Pick<Page, 'getByRole'>, name: string) => page.getByRole('group', { name, exact: true });
export const see = (page: Pick<Page, 'getByText'>, text: string | RegExp) => page.getByText(text).first().waitFor();
export const clipboard = (page: Page) => page.evaluate<string>('navigator.clipboard.readText()');

/** Goes to a screen as a link would, which is much quicker than loading the application again. */
export async function visit(page: Page, path: string) {
  const go = (to: string) =>
    page.evaluate(`history.pushState(null, '', ${JSON.stringify(to)}); dispatchEvent(new PopStateEvent('popstate'))`);
  const between = page.getByText('Page not found');
  await go('/nowhere');
  await between.waitFor();
  await go(path);
  await between.waitFor({ state: 'detached' });
  await untilShown(page);
}

export async function search(page: Page, text: string) {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
  await see(page, `Results for “${text}”`);
  await untilShown(page);
}

/** With SCREENSHOTS set to a folder, pictures of everything that is checked are left there. */
export async function photograph(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** No serious finding by axe, in either theme. */
export async function expectAccessible(page: Page, name: string) {
  await untilShown(page);
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  // Only colours differ between the themes.
  for (const [colorScheme, rules] of [
    ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
    ['light', {}],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await page.waitForFunction(() => !document.getAnimations().some((animation) => animation instanceof CSSTransition));
    const options = JSON.stringify({ ...rules, resultTypes: ['violations'], preload: false });
    const violations = await page.evaluate<axe.Result[]>(`axe.run(${options}).then((result) => result.violations)`);
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map((node) => `${name}, ${colorScheme}: ${id}: ${node.html} ${node.failureSummary}`),
      );
    await photograph(page, `${name} ${colorScheme}`);
    expect(findings).toEqual([]);
  }
}
