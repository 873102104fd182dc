import { parseArgs } from 'node:util';
import { openShop } from './shop/index.js';
import { startHookwright } from './stage.js';
import { tellStory } from './story.js';

const { keep } = parseArgs({ options: { keep: { type: 'boolean' } } }).values;

console.log('Starting Hookwright on a throw-away database…');
const hookwright = await startHookwright();
try {
  await tellStory(hookwright);
  if (keep) await openShop(hookwright);
  else console.log('\nTo explore the console with a day of data: npm run demo -- --keep');
} catch (error) {
  // Ctrl-C cuts off whichever request was under way.
  if (!hookwright.isStopping()) throw error;
} finally {
  await hookwright.stop();
}
