import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KiB } from '#protocol/limits';
import { writeRandomFile } from '../support/uploads';

export function writeSmallFiles(folder: string, count: number) {
  return Array.from({ length: count }, (_, n) => writeRandomFile(folder, `${n}.bin`, 4 * KiB));
}

const CITIES = ['Amsterdam', 'Berlin', 'Copenhagen', 'Dublin', 'Lisbon', 'Madrid', 'Oslo', 'Rome'];
const GOODS = ['Desk lamp', 'Notebook', 'Office chair', 'Monitor arm', 'Keyboard', 'Cable tray'];
const STATES = ['delivered', 'delivered', 'in transit', 'returned'];

/** An export of orders, which gzip shrinks about four times. */
export function writeOrders(folder: string, size: number) {
  const anyOf = (values: string[]) => values[randomInt(values.length)];
  const lines = ['order,placed,customer,city,product,quantity,amount,status\n'];
  for (let length = 0, time = Date.UTC(2024, 0); length < size; time += randomInt(90_000)) {
    const order = [lines.length, new Date(time).toISOString(), `C${randomInt(1e5, 1e6)}`];
    const goods = [anyOf(CITIES), anyOf(GOODS), randomInt(1, 9), randomInt(1e5) / 100];
    lines.push(`${[...order, ...goods, anyOf(STATES)].join()}\n`);
    length += lines.at(-1)!.length;
  }
  const path = join(folder, 'orders.csv');
  writeFileSync(path, lines.join('').slice(0, size));
  return path;
}
