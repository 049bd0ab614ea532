import { expect, test } from 'vitest';
import { readTable } from './csv';

const header = ['item', 'price'];
const rows = [
  ['Tea, green', '3.20'],
  ['Café', '007'],
];

test.each(
  Object.entries({
    plain: 'item,price\n"Tea, green",3.20\nCafé,007\n',
    'CRLF and empty rows': 'item,price\r\n,\r\n"Tea, green",3.20\r\n\r\nCafé,007',
    semicolons: 'item;price\nTea, green;3.20\nCafé;007\n',
    tabs: 'item\tprice\nTea, green\t3.20\nCafé\t007\n',
    "Excel's hint": 'sep=|\nitem|price\nTea, green|3.20\nCafé|007\n',
    'a title above': 'Prices 2026\n\nitem,price\n"Tea, green",3.20\nCafé,007\n',
    'a title above semicolons': 'Prices 2026\n\nitem;price\nTea, green;3.20\nCafé;007\n',
    'spaces before quotes': '"item", "price"\n "Tea, green", "3.20"\n"Café", "007"\n',
  }),
)('reads a table with %s', (_, text) => {
  expect(readTable(text)).toMatchObject({ header, rows, width: 2, warning: undefined });
});

test('takes a comma between digits as decimal where a semicolon splits as well', () => {
  expect(readTable('Café;12,50 €\n')).toMatchObject({ rows: [['Café', '12,50 €']] });
});

test('leaves what is inside quotes as it is', () => {
  expect(readTable('a,b\n"say, ""hi""\n ""twice""",5" nail').rows).toEqual([
    ['say, "hi"\n "twice"', '5" nail'],
  ]);
});

test('says where a file does not read cleanly', () => {
  expect(readTable('sep=,\na,b\n1,2\n"3,4\n5,6\n').warning).toMatch(/^Line 4 has a quote/);
  expect(readTable('a,b\n1,2\n3,4,5\n').warning).toMatch(/^Row 3 has more cells/);
});

test('leaves out the row that the cut of a long file went through', () => {
  expect(readTable('a,b\n1,200\n3,4', { truncated: true }).rows).toEqual([['1', '200']]);
});
