// Plays the seeds that it is given on the disk that it is given, and prints a line of JSON for each.
import { play } from './play';

const [disk = '', ...seeds] = process.argv.slice(2);
for (const seed of seeds) {
  console.log(JSON.stringify(await play(Number(seed), disk)));
  // SQLite's binding holds a removed database, and its room, until its statements are garbage.
  await gc!({ type: 'major', execution: 'async' });
}
