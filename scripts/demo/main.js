import { startHookwright } from './stage.js';
import { tellStory } from './story.js';

console.log('Starting Hookwright on a throw-away database…');
const hookwright = await startHookwright();
try {
  await tellStory(hookwright);
} finally {
  await hookwright.stop();
}
