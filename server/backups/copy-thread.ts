// Copying a large database would hold up the server.
import { workerData } from 'node:worker_threads';
import { copyDatabase } from '../storage/snapshot-files';

const [from, to] = workerData as [string, string];
copyDatabase(from, to);
