// `npm test`: installs the npm packages and builds, if that is needed, and then runs the tests.
import { prepare } from './prepare.js';

await prepare().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});
await import('./testing/run.js');
