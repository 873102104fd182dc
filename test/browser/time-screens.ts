import type { Page } from 'playwright-core';
import { Api } from '../support/api.js';
import { launchChromium } from './chromium.js';
import { screensOf } from './screens.js';

export interface Timing {
  screen: string;
  /** The median and the slowest of the runs: from following a link until all of the screen's data is painted. */
  medianMs: number;
  slowestMs: number;
  /** The same for the first time that the address is opened as a new page, which starts the application too. */
  pageLoadMs: number;
}

interface Options {
  runs?: number;
  /** Text to search payloads for. The default is in none, which is the slowest case. */
  text?: string;
}

// These run in the page, so that the figures hold no round trips to the browser.
const WATCH_REQUESTS = `{
  const plainFetch = fetch;
  window.inFlight = 0;
  window.fetch = async (...args) => {
    inFlight++;
    try {
      const response = await plainFetch(...args);
      await response.clone().arrayBuffer();
      return response;
    } finally {
      inFlight--;
    }
  };
  // One answer may lead to further requests, so a screen is done only if it stays as it is for some frames.
  window.untilPainted = async (isThere = () => true) => {
    for (let calm = 0, since; ; ) {
      await new Promise(requestAnimationFrame);
      const isDone = isThere() && !inFlight && document.querySelector('h1') && !document.querySelector('[aria-busy]');
      calm = isDone ? calm + 1 : 0;
      if (calm === 1) since = performance.now();
      if (calm === 6) return since;
    }
  };
}`;

const follow = (path: string) => `(async () => {
  const heading = document.querySelector('h1');
  const start = performance.now();
  history.pushState(null, '', ${JSON.stringify(path)});
  dispatchEvent(new PopStateEvent('popstate'));
  return (await untilPainted(() => !heading.isConnected)) - start;
})()`;

async function timed(page: Page, script: string) {
  const ms = Math.round(await page.evaluate<number>(script));
  const [failure] = await page
    .getByRole('alert')
    .filter({ hasText: /could not be|Not found/ })
    .allTextContents();
  if (failure) throw new Error(`${page.url()} failed: ${failure}`);
  return ms;
}

/** Times every screen, and a text search with and without a tenant. `key` is an admin's. */
export async function timeScreens(url: string, key: string, { runs = 5, text = 'in no payload' }: Options = {}) {
  const api = new Api(url, key);
  const [{ tenant_id: tenant }] = (await api.get('/events?limit=1')).items;
  const screens = {
    ...(await screensOf(api)),
    'text search': `/events?${new URLSearchParams({ q: text })}`,
    'text search in a tenant': `/events?${new URLSearchParams({ q: text, tenant })}`,
  };
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
    await page.addInitScript(WATCH_REQUESTS);
    await page.goto(`${url}/events#key=${key}`);
    const timings: Timing[] = [];
    for (const [screen, path] of Object.entries(screens)) {
      await page.goto(url + path, { waitUntil: 'commit' });
      const pageLoadMs = await timed(page, 'untilPainted()');
      const times: number[] = [];
      for (let run = 0; run < runs; run++) {
        // A new page has nothing cached from the API.
        await page.goto(`${url}/nowhere`);
        await page.evaluate('untilPainted()');
        times.push(await timed(page, follow(path)));
      }
      times.sort((one, other) => one - other);
      timings.push({ screen, medianMs: times[runs >> 1], slowestMs: times[runs - 1], pageLoadMs });
    }
    return timings;
  } finally {
    await browser.close();
  }
}
