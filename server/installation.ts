import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// Found through the package's own import map, which holds for the source and the bundle alike.
const require = createRequire(import.meta.url);
const root = dirname(require.resolve('#package'));

/** The files that Holdall ships with. */
export const installation = {
  root,
  version: (require('#package') as { version: string }).version,
  appFolder: join(root, 'dist', 'app'),
  pythonFolder: join(root, 'python'),
  skillsFolder: join(root, 'skills'),
};
